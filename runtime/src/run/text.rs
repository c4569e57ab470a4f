//! Where text goes: into a string, or into the line being printed.

use crate::program::abi::TEXT_WAS_CUT;
use crate::program::data::Spelling;
use crate::stage::Stage;
use crate::value::{Name, Object};
use std::fmt::{self, Write};

/// Appends to the bytes of a string. Once something has been cut, nothing more goes in.
pub(crate) struct StringSink<'a> {
    /// The string's capacity, and one more byte for the zero that ends it.
    pub room: &'a mut [u8],
    /// With `TEXT_WAS_CUT` set once it has been.
    pub len: u32,
}

impl StringSink<'_> {
    /// Appends valid UTF-8.
    #[inline]
    pub fn push(&mut self, text: &[u8]) -> fmt::Result {
        if self.len & TEXT_WAS_CUT != 0 {
            return Err(fmt::Error);
        }
        let len = self.len as usize;
        let mut fits = text.len().min(self.room.len() - 1 - len);
        while text.get(fits).is_some_and(|byte| byte & 0xC0 == 0x80) {
            fits -= 1;
        }
        self.room[len..len + fits].copy_from_slice(&text[..fits]);
        self.room[len + fits] = 0;
        self.len += fits as u32;
        if fits < text.len() {
            self.len |= TEXT_WAS_CUT;
            return Err(fmt::Error);
        }
        Ok(())
    }
}

impl Write for StringSink<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text.as_bytes())
    }
}

/// Appends to the printed line, handing the host a piece whenever the buffer fills.
pub(crate) struct LineSink<'a>(pub &'a Stage);

impl LineSink<'_> {
    pub fn push(&mut self, mut text: &[u8]) {
        let Stage { line, line_len, .. } = self.0;
        loop {
            let before = line_len.get();
            let len = line.edit(0, line.len() as u32, |room| {
                let mut sink = StringSink { room, len: before };
                _ = sink.push(text);
                sink.len
            });
            line_len.set(len & !TEXT_WAS_CUT);
            if len & TEXT_WAS_CUT == 0 {
                return;
            }
            text = &text[(line_len.get() - before) as usize..];
            self.flush(false);
        }
    }

    /// The text that the host gets is followed by a zero byte, for C.
    pub fn flush(&mut self, line_ends: bool) {
        let len = self.0.line_len.take();
        self.0.line.write(len, &[0]);
        let text = str::from_utf8(self.0.line.view(0, len)).unwrap_or_default();
        self.0.print(text, line_ends);
    }
}

impl Write for LineSink<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text.as_bytes());
        Ok(())
    }
}

impl Spelling for Stage {
    fn write_name(&self, name: Name, out: &mut dyn Write) -> fmt::Result {
        match self.catalog().names.text_of(name) {
            Some(text) => out.write_str(text),
            None if name == Name::default() => Ok(()),
            None => write!(out, "#{:016x}", name.0),
        }
    }

    fn write_object(&self, object: Object, out: &mut dyn Write) -> fmt::Result {
        match (self.path(object), self.objects.live(object)) {
            (Some(path), _) => out.write_str(path),
            (None, Some(slot)) => write!(out, "object#{}", slot.host_id.get()),
            (None, None) => out.write_str("none"),
        }
    }
}

/// The decimal digits of a number, at the end of `room`.
pub(crate) fn digits(value: i64, room: &mut [u8; 20]) -> &[u8] {
    let (mut rest, mut start) = (value.unsigned_abs(), room.len());
    while rest > 0 || start == room.len() {
        start -= 1;
        room[start] = b'0' + (rest % 10) as u8;
        rest /= 10;
    }
    if value < 0 {
        start -= 1;
        room[start] = b'-';
    }
    &room[start..]
}
