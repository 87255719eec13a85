//! Writes the compressed streams of a PDF.

use std::io::{self, Write};

use flate2::Compression;
use flate2::write::ZlibEncoder;
use pdf_writer::{Filter, Pdf, Ref};

pub fn write_stream(pdf: &mut Pdf, id: Ref, data: &[u8]) -> io::Result<()> {
    pdf.stream(id, &deflated(data)?).filter(Filter::FlateDecode);
    Ok(())
}

pub fn deflated(data: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(data)?;
    encoder.finish()
}
