//! Gzip, zstd, tar, and zip with or without its directory.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let is_tar = bytes.get(257..262) == Some(b"ustar");
    if is_tar || matches!(bytes, [0x1F, 0x8B, ..] | [b'P', b'K', ..] | [0x28, 0xB5, ..]) {
        hg_testkit::ask_everything(bytes);
    }
});
