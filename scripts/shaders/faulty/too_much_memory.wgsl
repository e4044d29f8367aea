// Twice the workgroup memory that DX12 allows.

@group(0) @binding(0) var<storage, read_write> words: array<u32>;

var<workgroup> kept: array<u32, 16384>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) thread: u32) {
    kept[words[thread]] = thread;
    workgroupBarrier();
    words[thread] = kept[thread];
}
