//! The words for warnings.
