//! Everything that the program reads: images, video and tables.

mod ffmpeg;
#[cfg(test)]
mod fuzz;
mod image;
mod lines;
mod points;
mod predictors;
mod table;
mod video;
mod y4m;

pub use self::image::{read_grey, read_image, read_pair};
pub use points::{ListedPoint, read_points};
pub use predictors::PredictorFile;
pub use video::{Consumer, Video};
pub use y4m::VideoFormat;
