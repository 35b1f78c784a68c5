//! Runs the checks, the quickest to fail first.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::browser::{Browser, chromedriver};
use crate::shell::{SAMPLES, command, find_or_install, jdk_tool, root, run, say};
use crate::toolchain::{Toolchain, WASM};
use crate::{incidents, layers, package, site, width};

const NATIVE_CRATES: [&str; 5] = ["--workspace", "--exclude", "hg-web", "--exclude", "hg-worker"];
const BROWSER_CRATES: [&str; 6] = ["--package", "hg-web", "--package", "hg-worker", "--target", WASM];
const SAMPLE_TESTS: [&str; 2] = ["--test", "samples"];
const DENY_WARNINGS: [&str; 4] = ["--locked", "--", "--deny", "warnings"];
/// The page tests that run in WebKit and against `serve` too. Others need downloads, drags or a second tab.
const MAIN_PAGE_TESTS: [&str; 3] = ["fixes", "holders", "overview"];
const WORKFLOWS: [&str; 2] = [".github/workflows/pages.yml", ".github/workflows/release.yml"];
const PAGE_TEST_ENDING: &str = ".test.js";

pub(crate) fn run_all() -> Result<()> {
    let toolchain = Toolchain::set_up()?;
    let browser = Browser::set_up()?;
    let chromedriver = chromedriver()?;

    lint(&toolchain, &browser)?;
    build_all(&toolchain)?;
    native_tests("")?;
    say("Making and scoring the incidents that need only a JDK");
    incidents::check_quick_ones()?;
    browser_unit_tests(&toolchain, &browser, &chromedriver)?;
    page_tests(&browser, &page_test_names()?)?;
    say("Installing the command line from git and from its package");
    package::check_installs()?;
    say("All checks passed. The tests on the larger samples are run apart, by --samples");
    Ok(())
}

/// Side by side, since linking the site's programs keeps only one processor busy.
fn build_all(toolchain: &Toolchain) -> Result<()> {
    thread::scope(|scope| {
        let site = scope.spawn(|| site::build(toolchain));
        say("Building the native tests");
        let native = run(cargo_test().args(["--quiet", "--no-run"]));
        site.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(native)
    })
}

fn lint(toolchain: &Toolchain, browser: &Browser) -> Result<()> {
    say("Checking formatting and layers");
    run(&mut command("cargo", &["fmt", "--all", "--check"]))?;
    width::check(root())?;
    layers::check(root())?;
    say("Linting and type-checking JavaScript");
    run(&mut browser.command("npm", &["run", "--silent", "check"])?)?;
    say("Checking the workflows");
    run(&mut command(find_or_install("actionlint", "actionlint")?, &WORKFLOWS))?;
    say("Running clippy, native");
    // `--all-targets` leaves out a test that runs only when it is named.
    for targets in [&["--all-targets"][..], &SAMPLE_TESTS] {
        run(command("cargo", &["clippy"]).args(NATIVE_CRATES).args(targets).args(DENY_WARNINGS))?;
    }
    say("Running clippy, wasm32");
    run(toolchain.command("cargo", &["clippy", "--all-targets"])?.args(BROWSER_CRATES).args(DENY_WARNINGS))
}

/// Always of the same crates: another choice would change their dependencies' features, and build those anew.
fn cargo_test() -> Command {
    let mut tests = command("cargo", &["test", "--locked"]);
    tests.args(NATIVE_CRATES);
    tests
}

pub(crate) fn native_tests(filter: &str) -> Result<()> {
    say("Running the native tests");
    let mut tests = cargo_test();
    if std::env::var_os("HEAPGLASS_JDKS").is_none() {
        let java = jdk_tool("java")?;
        tests.env("HEAPGLASS_JDKS", java.ancestors().nth(2).context("the JDK has no home")?);
    }
    // Tests that need a JDK are marked as ignored, for a plain `cargo test`.
    run(tests.args(["--", "--include-ignored", filter]))
}

/// The command line as the native tests build it.
pub(crate) fn test_program() -> Result<PathBuf> {
    run(cargo_test().args(["--quiet", "--no-run", "--test", "command_line"]))?;
    Ok(std::env::var_os("CARGO_TARGET_DIR")
        .map_or(root().join("target"), PathBuf::from)
        .join("debug/heapglass"))
}

pub(crate) fn sample_tests(folder: &Path) -> Result<()> {
    for part in ["corpus", "public"] {
        ensure!(folder.join(part).is_dir(), "{} has no folder {part}", folder.display());
    }
    say("Running the tests on the larger samples");
    run(cargo_test().args(SAMPLE_TESTS).env(SAMPLES, std::path::absolute(folder)?))
}

fn browser_unit_tests(toolchain: &Toolchain, browser: &Browser, chromedriver: &Path) -> Result<()> {
    say("Running the unit tests that need a browser");
    let capabilities = root().join("target/webdriver.json");
    let flags: Value = serde_json::from_slice(&fs::read(root().join("tests/page/chromium-flags.json"))?)?;
    let options = json!({ "goog:chromeOptions": { "binary": browser.chromium, "args": flags } });
    fs::create_dir_all(root().join("target"))?;
    fs::write(&capabilities, options.to_string())?;
    // They read no large dump, so optimising the engine and Yew for them would only cost time.
    let mut tests = toolchain.command("cargo", &["test", "--locked", "--profile", "dev"])?;
    tests.env("CHROMEDRIVER", chromedriver).env("WASM_BINDGEN_TEST_WEBDRIVER_JSON", capabilities);
    run(tests.env("WASM_BINDGEN_TEST_TIMEOUT", "120").args(BROWSER_CRATES))
}

pub(crate) fn one_page_test(name: &str) -> Result<()> {
    let names = page_test_names()?;
    ensure!(names.iter().any(|known| known == name), "the page tests are: {}", names.join(", "));
    site::build(&Toolchain::set_up()?)?;
    page_tests(&Browser::set_up()?, &[name.into()])
}

/// The site must be built.
fn page_tests(browser: &Browser, names: &[String]) -> Result<()> {
    let main = Vec::from_iter(names.iter().filter(|name| MAIN_PAGE_TESTS.contains(&name.as_str())).cloned());
    let webkit = browser.webkit()?;
    if webkit.is_none() {
        say("Left out: the page's tests in WebKit, which need Linux");
    }
    let program = test_program()?;
    let run_in = |browser: &Browser, names: &[String], is_served: bool| {
        say(format!(
            "Running the page's tests in {}{}",
            browser.name,
            if is_served { ", against `serve`" } else { "" }
        ));
        let mut tests =
            browser.command("node", &["--test", "--test-concurrency=1", "--test-reporter=spec"])?;
        tests.env("HEAPGLASS", &program).env("SERVED", if is_served { "1" } else { "" });
        run(tests.args(names.iter().map(|name| page_folder().join(format!("{name}{PAGE_TEST_ENDING}")))))
    };
    browser.both().iter().try_for_each(|browser| run_in(browser, names, false))?;
    if !main.is_empty() {
        webkit.iter().try_for_each(|webkit| run_in(webkit, &main, false))?;
        run_in(browser, &main, true)?;
    }
    Ok(())
}

fn page_folder() -> PathBuf {
    root().join("tests/page")
}

fn page_test_names() -> Result<Vec<String>> {
    let files = fs::read_dir(page_folder())?.flatten().map(|entry| entry.file_name());
    let mut names: Vec<String> =
        files.filter_map(|file| Some(file.to_str()?.strip_suffix(PAGE_TEST_ENDING)?.into())).collect();
    names.sort();
    Ok(names)
}
