//! The grammar of `__attribute__((…))`.

use super::keywords::without_underscores;
use super::parser::Parser;
use super::tree::Attribute;
use crate::diagnostic::Result;
use crate::lexer::Kind;

impl Parser {
    /// Reads any attributes that come next, and says whether there were some. Mere hints are passed over.
    pub(super) fn attributes(&mut self, attributes: &mut Vec<Attribute>) -> Result<bool> {
        let start = self.position;
        while self.take("__attribute__") || self.take("__attribute") {
            self.expect("(")?;
            self.expect("(")?;
            while !self.take(")") && self.peek().kind != Kind::End {
                if let Some(attribute) = self.attribute()? {
                    attributes.push(attribute);
                }
            }
            self.expect(")")?;
        }
        Ok(self.position > start)
    }

    fn attribute(&mut self) -> Result<Option<Attribute>> {
        let name = self.next();
        match without_underscores(&name.text) {
            "packed" => Ok(Some(Attribute::Packed)),
            "aligned" if self.take("(") => Ok(Some(Attribute::Aligned(self.list(Self::conditional)?.pop()))),
            "aligned" => Ok(Some(Attribute::Aligned(None))),
            "reqd_work_group_size" => {
                self.expect("(")?;
                let Ok(sizes) = self.list(Self::conditional)?.try_into() else {
                    return name.span.invalid("reqd_work_group_size takes three sizes, as in (64, 1, 1).");
                };
                Ok(Some(Attribute::RequiredGroup(sizes)))
            }
            "launch_bounds" if self.take("(") => {
                Ok(self.list(Self::conditional)?.into_iter().next().map(Attribute::LargestGroup))
            }
            "overloadable" | "ext_vector_type" | "vector_size" => {
                name.span.unsupported(format!("The attribute {} is a compiler's extension, not OpenCL C.", name.text))
            }
            _ => {
                self.skip_brackets();
                Ok(None)
            }
        }
    }

    fn skip_brackets(&mut self) {
        let mut depth = 0;
        while (depth > 0 || self.peek().is("(")) && self.peek().kind != Kind::End {
            depth += self.next().depth_change("(", ")");
        }
    }
}
