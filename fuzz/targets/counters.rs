//! Binary `hsperfdata`.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.starts_with(&[0xCA, 0xFE, 0xC0, 0xC0]) {
        hg_testkit::ask_everything(bytes);
    }
});
