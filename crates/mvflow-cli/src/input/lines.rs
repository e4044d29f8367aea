//! Text with one kind of line end.

use std::io::{self, Read};

/// The longest line in bytes. It keeps a file that is no table from being read into memory whole.
const MAX_LINE: usize = 1 << 16;

/// Ends every line, the last included, with one `\n`, so that the csv crate counts lines as an
/// editor does. It counts none in a file of `\r`, and lags by one in a file of `\r\n`.
pub struct Lines<R> {
    text: R,
    after_return: bool,
    line_length: usize,
}

impl<R: Read> Lines<R> {
    pub fn new(text: R) -> Self {
        Self {
            text,
            after_return: false,
            line_length: 0,
        }
    }
}

impl<R: Read> Read for Lines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut kept = 0;
        while kept == 0 && !buffer.is_empty() {
            let mut length = self.text.read(buffer)?;
            if length == 0 {
                if self.line_length == 0 {
                    break;
                }
                (buffer[0], length) = (b'\n', 1);
            }
            for index in 0..length {
                let byte = buffer[index];
                let ends_line = byte == b'\n' || byte == b'\r';
                if !(self.after_return && byte == b'\n') {
                    buffer[kept] = if ends_line { b'\n' } else { byte };
                    kept += 1;
                }
                self.after_return = byte == b'\r';
                self.line_length = if ends_line { 0 } else { self.line_length + 1 };
                if self.line_length > MAX_LINE {
                    let message = format!("a line is longer than {MAX_LINE} bytes");
                    return Err(io::Error::new(io::ErrorKind::InvalidData, message));
                }
            }
        }
        Ok(kept)
    }
}
