//! JFR recordings.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.starts_with(b"FLR\0") {
        hg_testkit::ask_everything(bytes);
    }
});
