//! Every reader of text, since each line is offered to them all.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| hg_testkit::ask_everything(bytes));
