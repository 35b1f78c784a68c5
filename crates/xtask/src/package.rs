//! Packs the command line, and checks both ways of installing it.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use zip::{ZipArchive, ZipWriter};

use crate::shell::{command, output, root, run, say};
use crate::toolchain::Toolchain;
use crate::{archive, site};

const DUMP: &str = "tests/fixtures/jdk8-parallel/heap.hprof.gz";

const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "bash-completion/completions/heapglass"),
    ("fish", "fish/vendor_completions.d/heapglass.fish"),
    ("zsh", "zsh/site-functions/_heapglass"),
];

/// The program has the site's archive inside it. Without one, the site is built first.
pub(crate) fn build(site_archive: Option<PathBuf>) -> Result<()> {
    let archive = match site_archive {
        Some(archive) => archive,
        None => site::build(&Toolchain::set_up()?)?.join(site::ARCHIVE),
    };
    // With a target named, the flags are not for the build scripts and macros, which cannot be static.
    let target = output(&mut command("rustc", &["--print", "host-tuple"]))?;
    let mut cargo =
        command("cargo", &["build", "--release", "--locked", "--package", "heapglass", "--target", &target]);
    if OS != "macos" {
        cargo.args(["--config", &format!("target.{target}.rustflags=['-Ctarget-feature=+crt-static']")]);
    }
    run(cargo.env("HEAPGLASS_SITE", page_alone(&archive)?).env("CARGO_PROFILE_RELEASE_STRIP", "true"))?;
    let program = root().join(format!("target/{target}/release/heapglass{EXE_SUFFIX}"));
    check_page(&program)?;
    say(format!("The package is {}", pack(&program, &root().join("target"))?.display()));
    Ok(())
}

/// The site's archive without the sample, which `serve` has no use for.
fn page_alone(archive: &Path) -> Result<PathBuf> {
    let path = root().join("target/page-alone.zip");
    let mut site = ZipArchive::new(File::open(archive).with_context(|| archive.display().to_string())?)?;
    let mut page = ZipWriter::new(File::create(&path)?);
    for place in 0..site.len() {
        let entry = site.by_index_raw(place)?;
        if !entry.name()?.ends_with(".zip") {
            page.raw_copy_file(entry)?;
        }
    }
    Ok(page.finish().map(|_| path)?)
}

fn serve(program: &Path) -> Command {
    let mut serve = command(program, &["serve", "--port", "0"]);
    serve.arg(root().join(DUMP));
    serve
}

fn check_page(program: &Path) -> Result<()> {
    let mut server = serve(program).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let mut fetch = || -> Result<String> {
        let address = BufReader::new(server.stdout.take().context("it is piped")?).lines().next();
        let address = address.context("the packaged program does not serve")??;
        let (host, path) =
            address.trim_start_matches("http://").split_once('/').context("no address is printed")?;
        let mut stream = TcpStream::connect(host)?;
        write!(stream, "GET /{path} HTTP/1.0\r\nHost: {host}\r\n\r\n")?;
        Ok(std::io::read_to_string(stream)?)
    };
    let page = fetch();
    server.kill().and_then(|()| server.wait())?;
    ensure!(page?.contains("<title>Heapglass</title>"), "the packaged program gives no page");
    Ok(())
}

/// Its folder is laid out as `/usr/local` is.
fn pack(program: &Path, folder: &Path) -> Result<PathBuf> {
    let mut files = vec![(format!("heapglass/bin/heapglass{EXE_SUFFIX}"), fs::read(program)?)];
    for (shell, place) in COMPLETIONS {
        files.push((
            format!("heapglass/share/{place}"),
            (output(&mut command(program, &["completions", shell]))? + "\n").into(),
        ));
    }
    for name in ["LICENSE-APACHE", "LICENSE-MIT"] {
        files.push((format!("heapglass/share/doc/heapglass/{name}"), fs::read(root().join(name))?));
    }
    let path = folder.join(format!("heapglass-{}-{ARCH}-{OS}.zip", env!("CARGO_PKG_VERSION")));
    archive::write(&path, files).map(|()| path)
}

/// It installs the files as they are now, committed or not, and without optimising. The site must be built.
pub(crate) fn check_installs() -> Result<()> {
    let outside = tempfile::tempdir()?;
    let repository = outside.path().join("repository");
    let prefix = outside.path().join("prefix");
    let git = |arguments: &[&str]| {
        run(command("git", arguments).env("GIT_DIR", &repository).env("GIT_WORK_TREE", root()))
    };
    run(command("git", &["init", "--quiet", "--bare"]).arg(&repository))?;
    git(&["add", "--all"])?;
    git(&[
        "-c",
        "user.name=xtask",
        "-c",
        "user.email=",
        "-c",
        "commit.gpgsign=false",
        "commit",
        "--quiet",
        "--no-verify",
        "--message=All",
    ])?;
    let url = format!("file://{}", repository.display());
    let mut install =
        command("cargo", &["install", "--quiet", "--debug", "--locked", "heapglass", "--git", &url]);
    run(install
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .arg("--root")
        .arg(&prefix)
        .arg("--target-dir")
        .arg(root().join("target/install"))
        .current_dir(&outside))?;

    let program = format!("bin/heapglass{EXE_SUFFIX}");
    let refusal = String::from_utf8(serve(&prefix.join(&program)).output()?.stderr)?;
    ensure!(refusal.contains("--site"), "`serve` does not say how to get the page: {refusal}");
    run(install.arg("--force").env("HEAPGLASS_SITE", page_alone(&root().join("dist").join(site::ARCHIVE))?))?;
    ZipArchive::new(File::open(pack(&prefix.join(&program), outside.path())?)?)?.extract(&outside)?;
    check_page(&outside.path().join("heapglass").join(&program))?;
    for folder in [prefix, outside.path().join("heapglass")] {
        let mut leaks = command(folder.join(&program), &["leaks"]);
        let answer = output(leaks.arg(root().join(DUMP)).current_dir(&outside))?;
        ensure!(
            answer.contains("shop.SessionCache.SESSIONS"),
            "the program in {} answers: {answer}",
            folder.display()
        );
    }
    Ok(())
}
