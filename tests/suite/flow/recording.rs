//! A flow that stays on the GPU.

use mvflow::gpu::wgpu::{self, TextureFormat, TextureUsages};
use mvflow::gpu::{FlowPlan, WarpPlan};
use mvflow::{Direction, FlowSettings, FrameFormat, Size};
use mvflow_tests::{
    Encoded, buffer, cpu, load_pyramid, read_buffer, recorder, scene, submit, texture,
};

/// Its rows of vectors fill multiples of 256 bytes, as copies of textures need.
const SIZE: Size = Size::new(64, 21);

#[test]
fn a_recorded_flow_fills_a_texture_and_drives_a_warp() {
    let [a, b] = [0.0, 2.5].map(|shift| scene(SIZE, |x, y| (x - shift, y)));
    let settings = FlowSettings::fast();
    let expected = cpu().flow(&a, &b, &settings).unwrap();
    let plan = FlowPlan::new(recorder(), SIZE, &settings, Direction::Forward).unwrap();
    let flow = plan.forward().unwrap();
    let warp = WarpPlan::new(recorder(), SIZE, FrameFormat::GREY, flow.vector_stride()).unwrap();
    let [first, second] = [&a, &b].map(|frame| load_pyramid(frame, plan.reductions()));
    let source = Encoded::new(&b, FrameFormat::GREY);
    let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
    let view = texture(
        SIZE,
        TextureFormat::Rg32Float,
        usage,
        &vec![0; 8 * SIZE.area()],
    );
    let both_ways = wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
    let copy = buffer(&vec![[0.0_f32; 2]; SIZE.area()], both_ways);
    submit(|encoder| {
        plan.record(encoder, &first, &second).unwrap();
        warp.record(encoder, &source.in_buffer(), flow.vectors())
            .unwrap();
        flow.record_vectors_into(encoder, view.texture()).unwrap();
        let refusal = flow
            .record_confidences_into(encoder, view.texture())
            .unwrap_err();
        assert!(refusal.to_string().contains("R8Unorm or R8Uint"));
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(8 * SIZE.width),
            ..Default::default()
        };
        let target = wgpu::TexelCopyBufferInfo {
            buffer: &copy,
            layout,
        };
        encoder.copy_texture_to_buffer(
            view.texture().as_image_copy(),
            target,
            view.texture().size(),
        );
    });
    assert_eq!(read_buffer::<[f32; 2]>(&copy), expected.vectors());
    let warped = cpu().warp(&source.grey, expected.vectors()).unwrap();
    assert_eq!(
        &read_buffer::<u8>(warp.results())[..SIZE.area()],
        warped.bytes()
    );
}
