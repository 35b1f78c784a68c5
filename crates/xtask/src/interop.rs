//! Has other programs read what `heapglass export` writes, and talk to `heapglass mcp`.

use std::path::Path;

use anyhow::{Context, Result};

use crate::check::test_program;
use crate::shell::{cached, command, find_or_install, jdk_tool, run, say};

/// This `mcp` does not import with the newest `pydantic`.
const PACKAGES: [&str; 5] =
    ["duckdb==1.4.1", "mcp==1.20.0", "pydantic==2.11.9", "pyspark==4.0.1", "mypy==1.18.2"];

pub(crate) fn check() -> Result<()> {
    let programs = |folder: &Path| folder.join(if cfg!(windows) { "Scripts" } else { "bin" });
    let environment = cached(&PACKAGES.join("-").replace("==", "-"), |folder| {
        run(command(find_or_install("python3", "python=3.12")?, &["-m", "venv"]).arg(folder))?;
        run(command(programs(folder).join("python"), &["-m", "pip", "install", "--quiet"]).args(PACKAGES))
    })?;
    let python = programs(&environment).join("python");
    let java = jdk_tool("java")?;

    say("Type-checking the Spark job");
    run(&mut command(
        &python,
        &["-m", "mypy", "--strict", "--cache-dir", "target/mypy", "tools/fleet_growth.py"],
    ))?;
    let program = test_program()?;
    say("Talking to the MCP server with the official client");
    run(command(&python, &["-B", "tests/interop/test_assistant.py"]).env("HEAPGLASS", &program))?;
    say("Running the DuckDB queries and the Spark job");
    run(command(&python, &["-B", "tests/interop/test_tables.py", "--verbose"])
        .env("HEAPGLASS", program)
        .env("JAVA_HOME", java.ancestors().nth(2).context("the JDK has no home")?)
        .env("PYSPARK_PYTHON", &python))
}
