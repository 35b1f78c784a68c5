//! Heap dumps, from a JVM or from Android.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.starts_with(b"JAVA PROFILE 1.0.") {
        hg_testkit::ask_everything(bytes);
    }
});
