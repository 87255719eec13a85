//! A verdict on a GPU with its explanation, while that is being put together.

use super::headline::Headline;
use super::reason::Remark;
use super::verdict::Verdict;
use crate::model::Evidence;

pub struct Conclusion {
    pub verdict: Verdict,
    pub evidence: Evidence,
    pub headline: Headline,
    pub remarks: Vec<Remark>,
}

impl Conclusion {
    pub fn new(verdict: Verdict, evidence: Evidence, headline: Headline) -> Self {
        Self {
            verdict,
            evidence,
            headline,
            remarks: Vec::new(),
        }
    }

    pub fn unknown(headline: Headline) -> Self {
        Self::new(Verdict::Unknown, Evidence::None, headline)
    }

    pub fn with(mut self, remark: Remark) -> Self {
        self.remarks.push(remark);
        self
    }
}
