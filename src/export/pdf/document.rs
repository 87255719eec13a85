//! Puts the page, its font and its levels of opacity together as a file.

use anyhow::{Result, ensure};
use pdf_writer::{Name, Pdf, Rect, Ref, TextStr};

use super::page::{FONT_NAME, PagePainter, opacity_name};
use super::stream::write_stream;
use crate::scene::Figure;

/// In points. Acrobat shows no more of a page, and TeX cannot measure much more.
const LONGEST_SIDE: f32 = 14_400.0;

pub fn pdf(figure: &Figure) -> Result<Vec<u8>> {
    let Figure { width, height, .. } = *figure;
    ensure!(
        width.max(height) <= LONGEST_SIDE,
        "the page would be {width} by {height} points, and a side of a PDF may have \
         {LONGEST_SIDE}. Choose fewer lanes or a smaller size, or use SVG"
    );

    let painted = PagePainter::paint(figure);

    let mut pdf = Pdf::new();
    // The first with transparency, and the one that every publisher takes.
    pdf.set_version(1, 4);
    let mut next_id = Ref::new(1);
    let [catalog_id, pages_id, page_id, contents_id, info_id] = [(); 5].map(|()| next_id.bump());

    pdf.catalog(catalog_id).pages(pages_id);
    pdf.pages(pages_id).kids([page_id]).count(1);
    pdf.document_info(info_id).producer(TextStr("gpulanes"));
    write_stream(&mut pdf, contents_id, &painted.operations)?;
    let font_id = painted.font.write(&mut pdf, &mut next_id)?;

    let mut page = pdf.page(page_id);
    page.parent(pages_id)
        .media_box(Rect::new(0.0, 0.0, width, height))
        .contents(contents_id);

    let mut resources = page.resources();
    resources.fonts().pair(FONT_NAME, font_id);

    let mut states = resources.ext_g_states();
    for alpha in painted.alphas {
        let opacity = f32::from(alpha) / 255.0;
        let name = opacity_name(alpha);
        let mut state = states.insert(Name(name.as_bytes())).dict();
        state.pair(Name(b"ca"), opacity).pair(Name(b"CA"), opacity);
    }

    // Each writer closes its dictionary when it is dropped.
    drop(states);
    drop(resources);
    drop(page);
    Ok(pdf.finish())
}
