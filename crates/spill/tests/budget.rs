//! The budget is the whole program's, so there is one test.
#![cfg(target_os = "linux")]

use std::io::Seek;

#[global_allocator]
static ALLOCATOR: hg_spill::Allocator = hg_spill::Allocator;

/// Grows, shrinks and replaces blocks of many sizes, each filled with its own number.
fn churn(mut seed: u32) {
    let mut blocks: [Vec<u8>; 16] = Default::default();
    for _ in 0..1500 {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let (number, length) = ((seed >> 28) as u8, (seed as usize >> 8 & 0xF_FFFF) >> (seed >> 4 & 15));
        let block = &mut blocks[usize::from(number)];
        assert!(*block == vec![number; block.len()]);
        block.resize(length, number);
        block.shrink_to_fit();
    }
}

#[test]
fn blocks_keep_their_bytes_and_only_large_ones_are_refused() {
    hg_spill::set_budget(1 << 20, 1 << 20);
    churn(1);
    assert!(!hg_spill::take_refusal());
    assert!(Vec::<u8>::new().try_reserve(8 << 20).is_err() && hg_spill::take_refusal());

    let mut file = tempfile::tempfile_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    hg_spill::spill_into(file.try_clone().unwrap()).unwrap();
    std::thread::scope(|scope| (2..5).for_each(|seed| _ = scope.spawn(move || churn(seed))));
    assert!(vec![0_u8; 8 << 20].iter().all(|&byte| byte == 0));
    assert!(file.seek(std::io::SeekFrom::End(0)).unwrap() >= 8 << 20);
}
