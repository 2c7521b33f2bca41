//! Replays `fixtures/fuzz`: each target's seeds, and every input on which a fuzzer found a fault.

mod targets;

use std::fs;
use std::path::Path;

#[test]
fn no_stored_input_brings_a_parser_down() {
    for (name, parser) in targets::TARGETS {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/fuzz").join(name);
        let inputs: Vec<_> =
            fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect();
        assert!(!inputs.is_empty(), "{name} has no input");
        for input in inputs {
            let bytes = fs::read(&input).unwrap();
            // As much stack as `ah` gives them.
            let thread =
                std::thread::Builder::new().stack_size(64 << 20).spawn(move || parser(&bytes));
            assert!(thread.unwrap().join().is_ok(), "{}", input.display());
        }
    }
}
