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
        // A branch, so that the next read need not wait for this one.
        if self.peek()? != byte {
            return Ok(false);
        }
        self.position += 1;
        Ok(true)
    }

    #[inline(always)]
    pub fn expect(&mut self, byte: u8) -> Result<(), Stop> {
        if self.take_if(byte)? {
            Ok(())
        } else {
            Err(Stop::Malformed)
        }
    }

    /// A short cut for the usual spacing.
    #[inline(always)]
    fn take_exactly<const N: usize>(&mut self, text: &[u8; N]) -> bool {
        let is_next = self
            .bytes
            .get(self.position..)
            .and_then(<[u8]>::first_chunk)
            == Some(text);
        if is_next {
            self.position += N;
        }
        is_next
    }

    pub fn skip_past(&mut self, text: &[u8]) -> Result<(), Stop> {
        self.position += memchr::memmem::find(&self.bytes[self.position..], text)
            .ok_or(Stop::Incomplete)?
            + text.len();
        Ok(())
    }

    /// The bytes between the quotes, with escapes left in.
    #[inline(always)]
    fn string(&mut self) -> Result<&'a [u8], Stop> {
        self.expect(b'"')?;
        let rest = &self.bytes[self.position..];
        match near_quote_or_escape(rest).filter(|&length| rest[length] == b'"') {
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
        if !self.take_exactly(b": ") {
            self.expect(b':')?;
        }
        Ok(key)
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
                while let b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'.' | b'-' | b'+' =
                    self.bytes.get(self.position).ok_or(Stop::Incomplete)?
                {
                    self.position += 1;
                }
                if self.position == start {
                    return Err(Stop::Malformed);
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
    pub fn object(
        &mut self,
        mut member: impl FnMut(&mut Self, &'a [u8]) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        self.expect(b'{')?;
        while !self.take_if(b'}')? {
            let key = self.key()?;
            member(self, key)?;
            if !self.take_exactly(b", ") && !self.take_if(b',')? && self.peek()? != b'}' {
                return Err(Stop::Malformed);
            }
        }
        Ok(())
    }
}

/// The first quote or backslash within the length of most keys, sought eight bytes at a time.
#[inline(always)]
fn near_quote_or_escape(bytes: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    // The lowest bit that this sets is in the first zero byte.
    let zeros = |word: u64| word.wrapping_sub(ONES) & !word & (ONES << 7);
    bytes
        .first_chunk::<24>()?
        .as_chunks()
        .0
        .iter()
        .enumerate()
        .find_map(|(number, &word)| {
            let [quotes, escapes] = [b'"', b'\\']
                .map(|byte| zeros(u64::from_le_bytes(word) ^ (ONES * u64::from(byte))));
            (quotes | escapes != 0)
                .then(|| 8 * number + (quotes | escapes).trailing_zeros() as usize / 8)
        })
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
            Some((
                serde_json::from_str::<String>(&format!("\"{}\"", rest.get(..length)?)).ok()?,
                length,
            ))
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
        assert_eq!(
            super::unescape(br#"a\"\u00e9\ud83d\ude00\\"#),
            ("a\"é😀\\".into(), false)
        );
        assert_eq!(
            super::unescape(br"pkg\core\util.py"),
            (r"pkg\core\util.py".into(), true)
        );
        assert_eq!(super::unescape(b"a\xb9b"), ("a\u{fffd}b".into(), true));
    }
}
