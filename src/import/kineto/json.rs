//! A JSON scanner for what profilers really write: bad bytes, raw control characters, unknown escapes and trailing
//! commas. serde_json refuses all of these and cannot resume after a bad event. Numbers stay text, to keep their digits.

use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    /// The bytes end before the value does.
    Incomplete,
    Malformed,
}

pub struct Scanner<'a> {
    bytes: &'a [u8],
    pub position: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    /// The next byte that is not white space.
    #[inline(always)]
    pub fn peek(&mut self) -> Result<u8, Stop> {
        loop {
            match self.bytes.get(self.position) {
                Some(&byte) if byte > b' ' => return Ok(byte),
                Some(b' ' | b'\n' | b'\r' | b'\t') => self.position += 1,
                byte => return byte.copied().ok_or(Stop::Incomplete),
            }
        }
    }

    #[inline(always)]
    pub fn take_if(&mut self, byte: u8) -> Result<bool, Stop> {
        let is_next = self.peek()? == byte;
        self.position += usize::from(is_next);
        Ok(is_next)
    }

    #[inline(always)]
    pub fn expect(&mut self, byte: u8) -> Result<(), Stop> {
        if self.take_if(byte)? { Ok(()) } else { Err(Stop::Malformed) }
    }

    pub fn skip_past(&mut self, text: &[u8]) -> Result<(), Stop> {
        self.position += memchr::memmem::find(&self.bytes[self.position..], text).ok_or(Stop::Incomplete)? + text.len();
        Ok(())
    }

    /// The bytes between the quotes, with escapes left in.
    #[inline(always)]
    fn string(&mut self) -> Result<&'a [u8], Stop> {
        self.expect(b'"')?;
        let rest = &self.bytes[self.position..];
        match find_near(rest, |byte| (byte == b'"') | (byte == b'\\')).filter(|&length| rest[length] == b'"') {
            Some(length) => {
                self.position += length + 1;
                Ok(&rest[..length])
            }
            None => self.long_string(),
        }
    }

    fn long_string(&mut self) -> Result<&'a [u8], Stop> {
        let start = self.position;
        loop {
            let rest = self.bytes.get(self.position..).ok_or(Stop::Incomplete)?;
            self.position += memchr::memchr2(b'"', b'\\', rest).ok_or(Stop::Incomplete)? + 1;
            if self.bytes[self.position - 1] == b'"' {
                return Ok(&self.bytes[start..self.position - 1]);
            }
            self.position += 1;
        }
    }

    #[inline(always)]
    pub fn key(&mut self) -> Result<&'a [u8], Stop> {
        let key = self.string()?;
        self.expect(b':').map(|()| key)
    }

    /// Any value as raw text: a string without its quotes, an array or object with its brackets.
    #[inline(always)]
    pub fn value(&mut self) -> Result<&'a [u8], Stop> {
        let first = self.peek()?;
        let start = self.position;
        match first {
            b'"' => return self.string(),
            b'{' | b'[' => self.skip_nested()?,
            _ => {
                let is_end =
                    |byte: u8| !(byte.is_ascii_alphanumeric() | (byte == b'.') | (byte == b'-') | (byte == b'+'));
                let rest = &self.bytes[start..];
                match find_near(rest, is_end)
                    .or_else(|| rest.iter().position(|&byte| is_end(byte)))
                    .ok_or(Stop::Incomplete)?
                {
                    0 => return Err(Stop::Malformed),
                    length => self.position += length,
                }
            }
        }
        Ok(&self.bytes[start..self.position])
    }

    /// Counts depth rather than recursing, so no nesting can overflow the stack.
    fn skip_nested(&mut self) -> Result<(), Stop> {
        let mut depth = 0_usize;
        loop {
            match self.peek()? {
                b'"' => {
                    self.string()?;
                    if !matches!(self.peek()?, b',' | b':' | b'}' | b']') {
                        return Err(Stop::Malformed);
                    }
                    continue;
                }
                b'{' | b'[' => depth += 1,
                b'}' | b']' => depth -= 1,
                _ => {}
            }
            self.position += 1;
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// Calls `member` with each key; it must consume the value.
    #[inline(always)]
    pub fn object(&mut self, mut member: impl FnMut(&mut Self, &'a [u8]) -> Result<(), Stop>) -> Result<(), Stop> {
        self.expect(b'{')?;
        while !self.take_if(b'}')? {
            let key = self.key()?;
            member(self, key)?;
            if !self.take_if(b',')? && self.peek()? != b'}' {
                return Err(Stop::Malformed);
            }
        }
        Ok(())
    }
}

/// Looks at the first 16 bytes at once, in vector instructions. Most keys and numbers end within them.
#[inline(always)]
fn find_near(bytes: &[u8], is_sought: impl Fn(u8) -> bool) -> Option<usize> {
    let (near, mut marks) = (bytes.first_chunk::<16>()?, [0; 16]);
    for (mark, &byte) in marks.iter_mut().zip(near) {
        *mark = if is_sought(byte) { 0xff } else { 0 };
    }
    Some(u128::from_le_bytes(marks).trailing_zeros() as usize / 8).filter(|&at| at < 16)
}

/// The text of a raw string, and whether it needed repair. An unknown escape stays as it is written.
pub fn unescape(raw: &[u8]) -> (Cow<'_, str>, bool) {
    let text = String::from_utf8_lossy(raw);
    let mut is_repaired = matches!(text, Cow::Owned(_));
    if !text.contains('\\') {
        return (text, is_repaired);
    }
    let (mut plain, mut rest) = (String::new(), &*text);
    while let Some(at) = rest.find('\\') {
        plain.push_str(&rest[..at]);
        rest = &rest[at..];
        // Two bytes, one code unit, or a surrogate pair.
        let decode = |length: usize| {
            Some((serde_json::from_str::<String>(&format!("\"{}\"", rest.get(..length)?)).ok()?, length))
        };
        let (decoded, length) = [2, 6, 12].into_iter().find_map(decode).unwrap_or_else(|| {
            is_repaired = true;
            ("\\".to_owned(), 1)
        });
        plain.push_str(&decoded);
        rest = &rest[length..];
    }
    ((plain + rest).into(), is_repaired)
}

#[cfg(test)]
mod tests {
    #[test]
    fn escapes_are_decoded_or_kept() {
        assert_eq!(super::unescape(br#"a\"\u00e9\ud83d\ude00\\"#), ("a\"é😀\\".into(), false));
        assert_eq!(super::unescape(br"pkg\core\util.py"), (r"pkg\core\util.py".into(), true));
        assert_eq!(super::unescape(b"a\xb9b"), ("a\u{fffd}b".into(), true));
    }
}
