//! Puts the site's archive inside the program, if `HEAPGLASS_SITE` names one.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed=HEAPGLASS_SITE");
    let archive = env::var("HEAPGLASS_SITE").ok();
    archive.iter().for_each(|archive| println!("cargo::rerun-if-changed={archive}"));
    let folder = env::var_os("OUT_DIR").expect("cargo sets it");
    fs::write(Path::new(&folder).join("site.zip"), archive.map(fs::read).transpose()?.unwrap_or_default())
}
