//! The rules that class kernels by their names: those that come with the program, and the user's.

use std::sync::{Arc, LazyLock};

use aho_corasick::AhoCorasick;
use serde::Deserialize;
use typed_index_collections::TiVec;

use super::ids::define_id;
use super::signature::{Signature, demangled};

const BUNDLED_RULES: &str = include_str!("../../assets/categories.toml");

/// These come first and in this order, so that each keeps its colour whatever the rules are.
const FIRST_CATEGORIES: [&str; 4] = ["other", "communication", "matrix", "attention"];

static BUNDLED: LazyLock<Categories> =
    LazyLock::new(|| Categories::with_user_rules("").expect("the bundled rules are tested"));

define_id! {
    /// One of the categories that the rules name.
    CategoryId(u32)
}

impl CategoryId {
    pub const OTHER: Self = Self::new(0);
    pub const COMMUNICATION: Self = Self::new(1);
    pub const MATRIX: Self = Self::new(2);
}

#[derive(Debug, thiserror::Error)]
pub enum InvalidRules {
    #[error("{0}")]
    Syntax(#[from] toml::de::Error),
    #[error("rule {0} has an empty category or an empty text in `contains`")]
    EmptyText(usize),
    #[error("the rules are too many")]
    TooMany(#[from] aho_corasick::BuildError),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RulesFile {
    #[serde(default)]
    rule: Vec<Rule>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    category: String,
    contains: Vec<String>,
}

/// A clone shares the rules.
#[derive(Clone, Debug)]
pub struct Categories(Arc<CompiledRules>);

#[derive(Debug)]
struct CompiledRules {
    names: TiVec<CategoryId, String>,
    user: RuleSet,
    bundled: RuleSet,
}

#[derive(Debug)]
struct RuleSet {
    texts: AhoCorasick,
    /// The category of each of the texts.
    categories: Vec<CategoryId>,
}

impl Default for Categories {
    fn default() -> Self {
        BUNDLED.clone()
    }
}

impl PartialEq for Categories {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Categories {
    /// The user's rules go before the bundled ones, and may name new categories.
    pub fn with_user_rules(toml_text: &str) -> Result<Self, InvalidRules> {
        let mut names = FIRST_CATEGORIES.map(String::from).into_iter().collect();
        let bundled = RuleSet::parse(BUNDLED_RULES, &mut names)?;
        let user = RuleSet::parse(toml_text, &mut names)?;

        Ok(Self(Arc::new(CompiledRules {
            names,
            user,
            bundled,
        })))
    }

    pub fn name(&self, category: CategoryId) -> &str {
        &self.0.names[category]
    }

    pub fn of_kernel(&self, name: &str) -> CategoryId {
        if let Some(category) = self.0.user.category_of(&demangled(name)) {
            return category;
        }

        // The types of its parameters are left out, since any kernel may take a library's type.
        let signature = Signature::of(name);
        let bundled = &self.0.bundled;
        bundled
            .category_of(&signature.path)
            .or_else(|| bundled.category_of(&signature.template_arguments))
            .unwrap_or(CategoryId::OTHER)
    }
}

impl RuleSet {
    /// Adds the categories that `names` lacks.
    fn parse(toml_text: &str, names: &mut TiVec<CategoryId, String>) -> Result<Self, InvalidRules> {
        let file: RulesFile = toml::from_str(toml_text)?;

        let mut texts = Vec::new();
        let mut categories = Vec::new();
        for (position, rule) in file.rule.into_iter().enumerate() {
            let name = rule.category.trim().to_lowercase();
            if name.is_empty() || rule.contains.iter().any(String::is_empty) {
                return Err(InvalidRules::EmptyText(position + 1));
            }

            let known = names.position(|known| *known == name);
            let category = known.unwrap_or_else(|| names.push_and_get_key(name));
            texts.extend(rule.contains);
            categories.resize(texts.len(), category);
        }

        let texts = AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .build(texts)?;
        Ok(Self { texts, categories })
    }

    fn category_of(&self, text: &str) -> Option<CategoryId> {
        let matches = self.texts.find_overlapping_iter(text);
        let first_rule = matches.map(|found| found.pattern().as_usize()).min()?;
        Some(self.categories[first_rule])
    }
}

#[cfg(test)]
mod tests {
    use super::Categories;

    fn category(rules: &Categories, kernel: &str) -> String {
        rules.name(rules.of_kernel(kernel)).to_owned()
    }

    #[test]
    fn kernels_of_known_libraries_get_their_categories() {
        let cases = [
            ("ncclDevKernel_AllGather_RING_LL(Args)", "communication"),
            ("rccl_main_kernel", "communication"),
            ("void nvshmemi_proxy_rma<1>(int)", "communication"),
            ("void deep_ep::intranode::dispatch<8>(int)", "communication"),
            (
                "void v::cross_device_reduce_1stage<half>()",
                "communication",
            ),
            ("triton_poi_fused_add_all_reduce_3", "elementwise"),
            ("void cutlass::Kernel2<cutlass_80_sgemm>(P)", "matrix"),
            ("void cutlass::device_kernel<FlashAttnFwd>(P)", "attention"),
            (
                "void at::elementwise_kernel<4, index_op>(int)",
                "elementwise",
            ),
            ("void solve(ncclDevComm*, GemmParams)", "other"),
            ("_Z10matrix_mulPf", "matrix"),
        ];

        for (kernel, expected) in cases {
            assert_eq!(
                category(&Categories::default(), kernel),
                expected,
                "{kernel}"
            );
        }
    }

    #[test]
    fn the_rules_of_a_user_go_first_and_may_add_categories() {
        let text = "[[rule]]\ncategory = 'Halo'\ncontains = ['EXCHANGE']";
        let rules = Categories::with_user_rules(text).unwrap();

        assert_eq!(category(&rules, "void gemm<exchange>(int)"), "halo");
        assert_eq!(category(&rules, "void gemm<other>(int)"), "matrix");
    }
}
