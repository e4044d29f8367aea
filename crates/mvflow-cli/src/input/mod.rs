//! Everything that the program reads: images, video and tables.

#[cfg(test)]
mod fuzz;
mod grey;
mod image;
mod lines;
mod picture;
mod planar;
mod point_id;
mod points;
mod predictors;
mod table;
mod tiff;
mod video;

pub use self::image::{read_image, read_mask};
pub use grey::{Stretch, read_grey, read_pair};
pub use point_id::PointId;
pub use points::{ListedPoint, PointList, read_points};
pub use predictors::PredictorFile;
pub use video::{Consumer, Samples, Sequence, SourceFrame, Video};
