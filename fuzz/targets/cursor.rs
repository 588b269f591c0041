#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| lobbyd_fuzz::invariants::cursor(input));
