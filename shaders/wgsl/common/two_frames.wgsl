// The two frames that a kernel samples, as frames 0 and 1.

@group(0) @binding(1) var<storage, read> first_frame: array<u32>;
@group(0) @binding(2) var<storage, read> second_frame: array<u32>;

fn frame_word(frame: u32, index: u32) -> u32 {
    if frame == 0u {
        return first_frame[index];
    }
    return second_frame[index];
}
