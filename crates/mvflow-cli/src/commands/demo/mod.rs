//! `mvflow demo`.

mod scene;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;
use image::{DynamicImage, RgbImage, imageops};
use mvflow::{BlockField, CornerSettings, PlaneBuf, Point, SearchSettings, Size, TrackSettings};

use crate::args::DeviceArgs;
use crate::draw::{Canvas, FieldStyle, draw_field, draw_moves, typical_motion};
use crate::output::{StagedFile, commit_together, create_folder, print, write_png};

const EXAMPLES: &str = "\
Examples:
  mvflow demo
  mvflow demo --backend cpu --out pictures";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Demo {
    /// The folder for the pictures
    #[arg(long, value_name = "DIR", default_value = "mvflow-demo")]
    out: PathBuf,
    #[command(flatten)]
    device: DeviceArgs,
}

/// Where something was in the first frame, and where it was found in the second.
type Move = (Point, Option<Point>);

impl Demo {
    pub fn run(self) -> Result<()> {
        let context = self.device.open()?;
        let frames = [0, 1].map(scene::render);
        let grey = |frame: &RgbImage| PlaneBuf::from_image(&DynamicImage::from(frame.clone()));
        let (a, b) = (grey(&frames[0])?, grey(&frames[1])?);

        let search = |settings| timed(|| context.search_blocks(&a, &b, &settings));
        let (prediction, prediction_time) = search(SearchSettings::prediction())?;
        let (motion, motion_time) = search(SearchSettings::motion())?;
        let mut corner_settings = CornerSettings::default();
        (corner_settings.max_corners, corner_settings.min_distance) = (500, 16.0);
        let corners = context.detect_corners(&a, &corner_settings)?;
        let points: Vec<_> = corners.iter().map(|corner| corner.position).collect();
        let track = |settings| {
            let (tracks, time) = timed(|| context.track_points(&a, &b, &points, &settings))?;
            let ends = tracks
                .iter()
                .map(|track| track.is_tracked().then_some(track.position));
            anyhow::Ok((
                points.iter().copied().zip(ends).collect::<Vec<Move>>(),
                time,
            ))
        };
        let (classic, classic_time) = track(TrackSettings::classic())?;
        let (robust, robust_time) = track(TrackSettings::robust())?;
        let names = self.write_pictures(frames, &motion, &robust)?;

        let (size, device) = (scene::SIZE, context.device());
        print(format_args!(
            "Two {size} frames with known motion, on {device}\n\n"
        ))?;
        print("                     vectors   median error   within 1 px        time\n")?;
        print_score(
            "blocks, prediction",
            &block_moves(&prediction),
            prediction_time,
        )?;
        print_score("blocks, motion", &block_moves(&motion), motion_time)?;
        print_score("track, classic", &classic, classic_time)?;
        print_score("track, robust", &robust, robust_time)?;
        print(format_args!(
            "\nPictures in {}: {names}\n",
            self.out.display()
        ))
    }

    /// Writes the frames and the results, and lists their names.
    fn write_pictures(
        &self,
        [a, b]: [RgbImage; 2],
        field: &BlockField,
        moves: &[Move],
    ) -> Result<String> {
        let over = |frame: &RgbImage, draw: &dyn Fn(&mut Canvas)| {
            let mut canvas = Canvas::over_colour(frame);
            draw(&mut canvas);
            canvas.into_image()
        };
        let style = |wheel| FieldStyle {
            wheel,
            full_scale: typical_motion(field),
            backward: false,
        };
        let arrows = over(&a, &|canvas| draw_field(canvas, field, style(false)));
        let wheel = over(&a, &|canvas| draw_field(canvas, field, style(true)));
        let tracks = over(&b, &|canvas| draw_moves(canvas, moves.iter().copied()));
        let Size { width, height } = scene::SIZE;
        let mut overview = RgbImage::new(2 * width, height);
        imageops::replace(&mut overview, &arrows, 0, 0);
        imageops::replace(&mut overview, &tracks, width.into(), 0);

        create_folder(&self.out)?;
        let pictures = [
            ("a.png", a),
            ("b.png", b),
            ("blocks.png", arrows),
            ("wheel.png", wheel),
            ("tracks.png", tracks),
            ("overview.png", overview),
        ];
        let names = pictures.each_ref().map(|(name, _)| *name).join(", ");
        let mut files = Vec::new();
        for (name, picture) in pictures {
            let file = StagedFile::create(&self.out.join(name))?;
            write_png(&file, &picture.into())?;
            files.push(file);
        }
        commit_together(files)?;
        Ok(names)
    }
}

/// Times the second of two runs, since the first compiles the kernels.
fn timed<T>(job: impl Fn() -> mvflow::Result<T>) -> Result<(T, Duration)> {
    job()?;
    let start = Instant::now();
    Ok((job()?, start.elapsed()))
}

fn block_moves(field: &BlockField) -> Vec<Move> {
    let middle = |start: u32, length: u32| start as f32 + (length - 1) as f32 / 2.0;
    (field.blocks())
        .map(|block| {
            let (x, y) = (
                middle(block.x, block.size.width),
                middle(block.y, block.size.height),
            );
            let [dx, dy] = block.vector.to_pixels();
            (Point::new(x, y), Some(Point::new(x + dx, y + dy)))
        })
        .collect()
}

/// Scores what can be seen in both frames. A lost point counts as a miss.
fn print_score(job: &str, moves: &[Move], time: Duration) -> Result<()> {
    let mut errors: Vec<f32> = (moves.iter())
        .filter_map(|&(start, end)| {
            let truth = scene::true_position(start)?;
            Some(end.map_or(f32::INFINITY, |end| {
                (end.x - truth.x).hypot(end.y - truth.y)
            }))
        })
        .collect();
    errors.sort_by(f32::total_cmp);
    let median = errors.get(errors.len() / 2).unwrap_or(&f32::NAN);
    let good = 100.0 * errors.partition_point(|&error| error <= 1.0) as f32 / errors.len() as f32;
    let (count, milliseconds) = (moves.len(), 1000.0 * time.as_secs_f64());
    print(format_args!(
        "{job:20}{count:8}{median:12.3} px{good:13.1}%{milliseconds:9.2} ms\n"
    ))
}
