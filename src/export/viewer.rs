//! The viewer for browsers, which an exported page is a copy of, and where it comes from.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use serde::{Deserialize, Serialize};

use crate::platform::{self, IS_BROWSER, Page};
use crate::store::web_page::{MOST_CONTENTS_BYTES, around_contents};

const VARIABLE: &str = "GPULANES_VIEWER";

/// It is empty unless the variable was set at build time.
const EMBEDDED: &str = include_str!(concat!(env!("OUT_DIR"), "/viewer.html"));

/// Any exported page can serve as a viewer, and none is larger than this.
const MOST_BYTES: u64 = 2 * MOST_CONTENTS_BYTES as u64;

const HOW_TO_GET_ONE: &str = "Set GPULANES_VIEWER to a page that gpulanes has exported, or to the \
    dist/gpulanes.html that scripts/build-web.sh makes in the source folder";

/// A viewer that has yet to be read and checked. Any contents that it has are never passed on.
#[derive(Clone, Serialize, Deserialize)]
pub enum Viewer {
    Embedded,
    File(PathBuf),
    /// The web page that the program runs in.
    Running,
    /// For tests.
    Text(Arc<str>),
}

/// The text of a viewer on either side of its contents.
pub(super) struct EmptyPage {
    pub before: String,
    pub after: String,
}

impl Viewer {
    /// The one that `GPULANES_VIEWER` names, or else the one that was built in.
    pub fn installed() -> Result<Self> {
        if IS_BROWSER {
            return Ok(Self::Running);
        }

        let named = std::env::var_os(VARIABLE).unwrap_or_default();

        if !named.is_empty() {
            Ok(Self::File(named.into()))
        } else if EMBEDDED.is_empty() {
            bail!("this build has no viewer to put in a web page. {HOW_TO_GET_ONE}")
        } else {
            Ok(Self::Embedded)
        }
    }

    /// Fails as an export with it would.
    pub fn check(&self) -> Result<()> {
        self.read()?;
        Ok(())
    }

    pub(super) fn read(&self) -> Result<EmptyPage> {
        let bytes = match self {
            Self::Embedded => Cow::from(EMBEDDED.as_bytes()),
            Self::Running => {
                let page = platform::page_of_worker().map(Page::viewer);
                Cow::from(page.unwrap_or_default().into_bytes())
            }
            Self::Text(text) => Cow::from(text.as_bytes()),
            Self::File(path) => match read_file(path) {
                Ok(bytes) => Cow::from(bytes),
                Err(error) => return Err(self.refusal(&format!("cannot be read: {error}"))),
            },
        };

        let text = str::from_utf8(&bytes).unwrap_or_default();
        let Some((before, after)) = around_contents(text) else {
            return Err(self.refusal("is not the gpulanes viewer, or is cut off"));
        };
        Ok(EmptyPage {
            before: before.into(),
            after: after.into(),
        })
    }

    fn refusal(&self, cause: &str) -> anyhow::Error {
        if let Self::File(path) = self {
            let path = path.display();
            anyhow!("{VARIABLE} names {path}, which {cause}. {HOW_TO_GET_ONE}")
        } else {
            anyhow!("the page to copy {cause}. Export a .gpulanes file instead")
        }
    }
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a pipe would block.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }

    let mut bytes = Vec::new();
    File::open(path)?.take(MOST_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}
