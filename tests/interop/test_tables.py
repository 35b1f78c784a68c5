"""Run by `cargo xtask interop`: DuckDB and Spark must find in the tables what the command line says."""

import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from collections import Counter
from pathlib import Path

import duckdb

ROOT = Path(__file__).parents[2]
HEAPGLASS = os.environ["HEAPGLASS"]
DUMPS = [str(ROOT / "tests/fixtures" / name) for name in ["jdk21-g1/heap.hprof.gz", "jdk8-parallel/heap.hprof.gz", "art/heap.hprof"]]


def run(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, check=True, text=True, **options).stdout


def heapglass(*arguments):
    return json.loads(run(HEAPGLASS, *arguments, "--format=json"))


class Tables(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def test_the_documented_queries_give_the_histogram(self):
        heapglass("export", *DUMPS, "--to", "tables", "--holders", "--values")
        queries = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/export.md").read_text(), re.DOTALL)
        totals, by_class, statics, copies = (duckdb.sql(query).fetchall() for query in queries)

        histograms = {dump: heapglass("histogram", dump) for dump in DUMPS}
        self.assertCountEqual(totals, [(dump, own["instances"], own["shallow_bytes"]) for dump, own in histograms.items()])
        expected = Counter()
        for row in (row for histogram in histograms.values() for row in histogram["classes"]):
            expected[row["name"]] += row["shallow_bytes"]
        self.assertEqual({name: size for name, _, size in by_class}, dict(expected))
        sessions = heapglass("object", DUMPS[0], "--static", "shop.SessionCache.SESSIONS")
        self.assertIn((DUMPS[0], "shop.SessionCache.SESSIONS", sessions["address"], sessions["retained_bytes"]), statics)
        most = max((row for dump in DUMPS for row in heapglass("waste", dump)["duplicate_strings"]), key=lambda row: row["count"])
        self.assertEqual(copies[0][1:], (most["value"], most["count"]))

    def test_the_spark_job_finds_what_grows_and_reports_bad_dumps(self):
        deltas = Counter()
        for host, entries in [("web 1", 3000), ("web-2", 5000)]:
            Path(host).mkdir()
            run(Path(os.environ["JAVA_HOME"], "bin/java"), ROOT / "tests/java/Growing.java", host, str(entries))
            for side, sign in [("before", -1), ("after", 1)]:
                histogram = heapglass("histogram", f"{host}/{side}.hprof")
                deltas.update({key: sign * histogram[key] for key in ["instances", "shallow_bytes"]})
        Path("web-2/junk.hprof").write_text("no dump")
        Path("web-2/cut.hprof").write_bytes(Path("web-2/after.hprof").read_bytes()[:-500_000])
        dumps = [*map(str, Path().glob("web*/*")), "web-3/missing.hprof"]

        local = {**os.environ, "PYSPARK_SUBMIT_ARGS": "--master local[2] --conf spark.ui.enabled=false pyspark-shell", "SPARK_LOCAL_IP": "127.0.0.1"}
        job = [sys.executable, ROOT / "tools/fleet_growth.py", "--heapglass", HEAPGLASS, "--to", "tables", "--limit", "100000"]
        report = json.loads(run(*job, *dumps, env=local))

        self.assertEqual(report["hosts_compared"], 2)
        self.assertEqual([Path(bad["dump"]).name for bad in report["left_out"] if bad["problems"]], ["cut.hprof", "junk.hprof", "missing.hprof"])
        self.assertEqual({key: sum(row[f"{key}_delta"] for row in report["classes"]) for key in deltas}, dict(deltas))
        entry = next(row for row in report["classes"] if row["name"] == "Growing$Entry")
        self.assertEqual((entry["hosts_growing"], entry["instances_delta"]), (2, 8000))
        self.assertEqual((report["holders"][0]["name"], report["holders"][0]["hosts_growing"]), ("Growing.ENTRIES", 2))


if __name__ == "__main__":
    unittest.main()
