"""Has the official Python client investigate a dump through `heapglass mcp`."""

import os
import unittest
from pathlib import Path

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

DUMP = str(Path(__file__).parent.parent / "fixtures/jdk21-g1/heap.hprof.gz")


class Assistant(unittest.IsolatedAsyncioTestCase):
    async def test_follows_a_finding_to_its_object(self):
        server = StdioServerParameters(command=os.environ["HEAPGLASS"], args=["mcp"])
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            await session.initialize()
            tools = {tool.name for tool in (await session.list_tools()).tools}
            self.assertLessEqual({"leaks", "object", "query", "histogram"}, tools)

            async def call(tool, **arguments):
                return (await session.call_tool(tool, {"files": [DUMP], **arguments})).content[0].text

            self.assertIn("shop.SessionCache.SESSIONS", await call("leaks"))
            self.assertIn("java.util.HashMap", await call("object", static="shop.SessionCache.SESSIONS"))
            self.assertNotIn("Free shipping", await call("waste"))
            self.assertIn("[Page 2 of", await call("histogram", limit=1000, page=2))
            self.assertIn("cannot be read", await call("leaks", files=["missing.hprof"]))


if __name__ == "__main__":
    unittest.main()
