// For a kernel that shares the parameters and functions of those that sample frames, and samples none.

fn frame_word(frame: u32, index: u32) -> u32 {
    return 0u;
}
