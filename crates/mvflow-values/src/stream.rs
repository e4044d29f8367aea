//! Any stream, whatever its results.

use std::any::Any;

use mvflow::{Frame, Result, Stream};

use crate::{IntoValue, Value};

/// A [`Stream`] whose results are values. It can be downcast, for the pushes that one kind alone has.
pub trait ValueStream: Any + Send {
    /// As [`Stream::push`].
    fn push(&mut self, frame: Frame<'_>) -> Result<Option<Value>>;

    /// As [`Stream::receive`].
    fn receive(&mut self) -> Result<Option<Value>>;

    /// As [`Stream::close`].
    fn close(&mut self);
}

impl<T: IntoValue + Send + 'static> ValueStream for Stream<T> {
    fn push(&mut self, frame: Frame<'_>) -> Result<Option<Value>> {
        Ok(Stream::push(self, frame)?.map(|result| result.into_value(self.frame_size())))
    }

    fn receive(&mut self) -> Result<Option<Value>> {
        Ok(Stream::receive(self)?.map(|result| result.into_value(self.frame_size())))
    }

    fn close(&mut self) {
        Stream::close(self);
    }
}

impl dyn ValueStream {
    /// The stream itself, if its results are `T`.
    pub fn of<T: 'static>(&mut self) -> Option<&mut Stream<T>> {
        (self as &mut dyn Any).downcast_mut()
    }
}
