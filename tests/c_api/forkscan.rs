//! A safe binding of forkscan's two calls for bullet. It needs no crate, so a trainer can copy this file.
use std::ffi::{CStr, c_char, c_int};
use std::mem::MaybeUninit;

/// The number of inputs in the `forks` feature set.
pub const NUM_INPUTS: usize = 2560;
/// The published width of a row. Only composed positions are known to have more inputs.
pub const MAX_ACTIVE: usize = 128;

/// The bytes of bulletformat's `ChessBoard`.
pub type Record = [u8; 32];

#[derive(Debug)]
pub struct Error {
    pub row: usize,
    pub text: &'static str,
}

unsafe extern "C" {
    fn forkscan_status_text(status: c_int) -> *const c_char;
    fn forkscan_bullet_fork_indices(record: *const Record, out: *mut [u16; 2], room: usize, count: *mut usize)
        -> c_int;
    fn forkscan_bullet_batch(
        records: *const Record,
        rows: usize,
        mover: *mut i32,
        opponent: *mut i32,
        width: usize,
        done: *mut usize,
    ) -> c_int;
}

fn outcome(status: c_int, row: usize) -> Result<(), Error> {
    if status == 0 {
        return Ok(());
    }
    let text = unsafe { CStr::from_ptr(forkscan_status_text(status)) };
    Err(Error { row, text: text.to_str().unwrap() })
}

/// Calls `visit` with the mover's and the opponent's index of each active input.
pub fn map_features(record: &Record, mut visit: impl FnMut(usize, usize)) -> Result<(), Error> {
    let mut inputs = [MaybeUninit::<[u16; 2]>::uninit(); MAX_ACTIVE];
    let mut count = 0;
    outcome(unsafe { forkscan_bullet_fork_indices(record, inputs.as_mut_ptr().cast(), MAX_ACTIVE, &mut count) }, 0)?;
    for input in &inputs[..count] {
        let [mover, opponent] = unsafe { input.assume_init() };
        visit(mover.into(), opponent.into());
    }
    Ok(())
}

/// Fills a row of `width` indices for each record, padded with -1.
pub fn fill_rows(records: &[Record], mover: &mut [i32], opponent: &mut [i32], width: usize) -> Result<(), Error> {
    assert!(records.len().checked_mul(width) == Some(mover.len()) && opponent.len() == mover.len());
    let mut done = 0;
    let status = unsafe {
        forkscan_bullet_batch(
            records.as_ptr(),
            records.len(),
            mover.as_mut_ptr(),
            opponent.as_mut_ptr(),
            width,
            &mut done,
        )
    };
    outcome(status, done)
}
