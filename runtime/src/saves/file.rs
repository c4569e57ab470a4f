//! The bytes of a save game. `docs/saves.md` has the format.

use crate::error::{Error, ErrorKind};
use crate::packed::{Description, Reader, Token, put_bytes, put_number};
use crate::program::abi::MAX_PATH_BYTES;
use twox_hash::XxHash3_64;

pub const MAGIC: &[u8; 8] = b"CWSAVE\r\n";
pub const VERSION: u32 = 1;

pub struct SaveFile<'a> {
    /// Each as its bytes, and as what they say.
    pub variables: Vec<(&'a [u8], Description)>,
    /// And marked GUIDs.
    pub paths: Vec<&'a str>,
    /// The texts of the names in it that were known.
    pub names: Vec<&'a str>,
    /// By path, then by variable.
    pub entries: Vec<Entry<'a>>,
}

/// Its numbers are positions in the file's lists.
pub struct Entry<'a> {
    pub path: u32,
    pub variable: u32,
    /// The paths of the objects that its value numbers from 1.
    pub objects: Vec<u32>,
    pub value: &'a [u8],
}

impl<'a> SaveFile<'a> {
    /// Checks all of it.
    pub fn read(bytes: &'a [u8]) -> Result<SaveFile<'a>, Error> {
        let refuse = |why: String| Error::new(ErrorKind::Load, format!("cannot load the save: {why}"));
        if !bytes.starts_with(MAGIC) && !MAGIC.starts_with(bytes) {
            let is_mangled = bytes.windows(6).take(4).any(|start| start == &MAGIC[..6]);
            let why =
                if is_mangled { "it is damaged, as if by being copied as text" } else { "it is not a Cuewire save" };
            return Err(refuse(why.into()));
        }
        let mut reader = Reader(bytes.get(MAGIC.len()..).unwrap_or_default());
        let (Some(version), Some(len), Some(checksum)) = (reader.number(), reader.long(), reader.long()) else {
            return Err(refuse(format!("it is cut short, at {} bytes", bytes.len())));
        };
        if version != VERSION {
            return Err(refuse(format!("it has format version {version}, and this runtime reads {VERSION}")));
        }
        let whole = len.saturating_add((bytes.len() - reader.0.len()) as u64);
        if whole != bytes.len() as u64 {
            let what = if whole > bytes.len() as u64 { "it is cut short" } else { "it is damaged" };
            return Err(refuse(format!("{what}: it has {} bytes, and should have {whole}", bytes.len())));
        }
        if XxHash3_64::oneshot(reader.0) != checksum {
            return Err(refuse("it is damaged: its checksum is wrong".into()));
        }
        SaveFile::read_body(reader).ok_or_else(|| refuse("it is damaged: its entries make no sense".into()))
    }

    fn read_body(mut reader: Reader<'a>) -> Option<SaveFile<'a>> {
        let entry = |reader: &mut Reader<'a>| {
            let (path, variable) = (reader.number()?, reader.number()?);
            Some(Entry { path, variable, objects: reader.list(Reader::number)?, value: reader.bytes()? })
        };
        let file = SaveFile {
            variables: reader
                .list(|reader| reader.bytes().and_then(|bytes| Some((bytes, Description::decode(bytes)?))))?,
            paths: reader
                .list(|reader| reader.text().filter(|path| (1..=MAX_PATH_BYTES as usize).contains(&path.len())))?,
            names: reader.list(Reader::text)?,
            entries: reader.list(entry)?,
        };
        let has_each_once = file.variables.is_sorted_by(|a, b| a.0 < b.0)
            && file.paths.is_sorted_by(|a, b| a < b)
            && file.entries.is_sorted_by(|a, b| (a.path, a.variable) < (b.path, b.variable));
        (reader.0.is_empty() && has_each_once && file.entries.iter().all(|entry| file.is_sound(entry))).then_some(file)
    }

    /// Its objects must be numbered in order, each once, so that it fits the room of its variable.
    fn is_sound(&self, entry: &Entry<'_>) -> bool {
        let (mut objects, mut is_in_order) = (0, true);
        let mut count = |token: Token<'_>| {
            if let Token::Object(number @ 1..) = token {
                objects += 1;
                is_in_order &= number == objects;
            }
        };
        let variable = self.variables.get(entry.variable as usize);
        variable.is_some_and(|(_, described)| described.walk(entry.value, &mut count))
            && is_in_order
            && objects as usize == entry.objects.len()
            && entry.objects.iter().chain([&entry.path]).all(|&path| (path as usize) < self.paths.len())
    }

    pub fn write(&self) -> Vec<u8> {
        let mut body = Vec::new();
        put_number(&mut body, self.variables.len());
        self.variables.iter().for_each(|(bytes, _)| put_bytes(&mut body, bytes));
        for texts in [&self.paths, &self.names] {
            put_number(&mut body, texts.len());
            texts.iter().for_each(|text| put_bytes(&mut body, text.as_bytes()));
        }
        put_number(&mut body, self.entries.len());
        for Entry { path, variable, objects, value } in &self.entries {
            let numbers = [*path, *variable, objects.len() as u32];
            numbers.iter().chain(objects).for_each(|&number| put_number(&mut body, number as usize));
            put_bytes(&mut body, value);
        }
        sealed(&body)
    }
}

/// A header, and the body that it vouches for.
pub fn sealed(body: &[u8]) -> Vec<u8> {
    let [len, checksum] = [body.len() as u64, XxHash3_64::oneshot(body)].map(u64::to_le_bytes);
    [MAGIC, &VERSION.to_le_bytes()[..], &len, &checksum, body].concat()
}
