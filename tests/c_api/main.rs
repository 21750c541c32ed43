//! Uses the installed library as a bullet trainer would: a record at a time from several threads, and in a batch.
mod forkscan;
use forkscan::Record;

/// r3k3/8/8/3N4/8/8/8/4K3 w
fn knight_fork() -> Record {
    let mut record = [0; 32];
    record[..8].copy_from_slice(&(1u64 << 4 | 1 << 35 | 1 << 56 | 1 << 60).to_le_bytes());
    record[8..10].copy_from_slice(&[0x15, 0xDB]);
    record[27..29].copy_from_slice(&[4, 60 ^ 56]);
    record
}

fn inputs_of(record: &Record) -> Vec<(usize, usize)> {
    let mut inputs = Vec::new();
    forkscan::map_features(record, |mover, opponent| inputs.push((mover, opponent))).unwrap();
    inputs
}

fn main() {
    let threads: Vec<_> = (0..4).map(|_| std::thread::spawn(|| inputs_of(&knight_fork()))).collect();
    let inputs = inputs_of(&knight_fork());
    for thread in threads {
        assert_eq!(thread.join().unwrap(), inputs);
    }
    println!("{:?} of {}", inputs, forkscan::NUM_INPUTS);

    const WIDTH: usize = 5;
    let (mut mover, mut opponent) = ([0; 2 * WIDTH], [0; 2 * WIDTH]);
    let error = forkscan::fill_rows(&[knight_fork(), [0; 32]], &mut mover, &mut opponent, WIDTH).unwrap_err();
    println!("{:?}\n{:?}", &mover[..WIDTH], &opponent[..WIDTH]);
    println!("row {}: {}", error.row, error.text);
}
