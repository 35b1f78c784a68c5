//! Gzip, and zip with or without its directory.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if matches!(bytes, [0x1F, 0x8B, ..] | [b'P', b'K', ..]) {
        hg_testkit::ask_everything(bytes);
    }
});
