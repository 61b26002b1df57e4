//! The habit of the code that clippy has no lint for.

use std::path::{Path, PathBuf};

use syn::visit::Visit;
use syn::{Expr, ExprAssign, Local, Pat};

/// Counts the statements that bind a tuple of names to a tuple of values, as `let (a, b) = (1, 2);` does.
#[derive(Default)]
struct PairedBindings(usize);

impl Visit<'_> for PairedBindings {
    fn visit_local(&mut self, local: &Local) {
        // With an `else` it is one test of several values.
        if let (Pat::Tuple(_), Some(init)) = (&local.pat, &local.init)
            && matches!(*init.expr, Expr::Tuple(_))
            && init.diverge.is_none()
        {
            self.0 += 1;
        }
        syn::visit::visit_local(self, local);
    }

    fn visit_expr_assign(&mut self, assignment: &ExprAssign) {
        if let (Expr::Tuple(_), Expr::Tuple(_)) = (&*assignment.left, &*assignment.right) {
            self.0 += 1;
        }
        syn::visit::visit_expr_assign(self, assignment);
    }
}

fn paired_bindings_in(code: &str) -> usize {
    let mut count = PairedBindings::default();
    count.visit_file(&syn::parse_file(code).unwrap());
    count.0
}

fn add_rust_files(folder: &Path, files: &mut Vec<PathBuf>) {
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            add_rust_files(&path, files);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        }
    }
}

#[test]
fn each_binding_has_a_line_to_itself() {
    assert_eq!(paired_bindings_in("fn f() { let (a, b) = (1, 2); (a, b) = (b, a); let (c, d) = pair(); }"), 2);
    let mut files = Vec::new();
    for folder in ["crates", "examples", "src", "tests"] {
        add_rust_files(Path::new(folder), &mut files);
    }
    assert!(files.len() > 100);
    files.retain(|file| paired_bindings_in(&std::fs::read_to_string(file).unwrap()) > 0);
    assert_eq!(files, Vec::<PathBuf>::new());
}
