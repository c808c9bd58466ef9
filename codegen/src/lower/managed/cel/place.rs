//! An input that a rule can name, and the terms that test whether it is set.

use crate::glue::descriptor::Field;
use crate::names::cel_name;

/// One of the two input structs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InputStruct {
    ForProvider,
    InitProvider,
}

/// A field, with the objects around it from the outermost on.
#[derive(Clone)]
pub struct Place<'d> {
    pub parents: Vec<&'d Field>,
    pub field: &'d Field,
}

impl<'d> Place<'d> {
    /// The inputs that are in no list or map, and that some rule may be about.
    pub fn all(fields: &'d [Field]) -> Vec<Self> {
        fn collect<'d>(
            level: &'d [Field],
            parents: &mut Vec<&'d Field>,
            found: &mut Vec<Place<'d>>,
        ) {
            for field in level.iter().filter(|field| field.in_parameters()) {
                if field.is_needed() || field.immutable.is_some() {
                    found.push(Place {
                        parents: parents.clone(),
                        field,
                    });
                }
                if field.is_single() && field.secret.is_none() {
                    parents.push(field);
                    collect(&field.fields, parents, found);
                    parents.pop();
                }
            }
        }
        let mut found = Vec::new();
        collect(fields, &mut Vec::new(), &mut found);
        found
    }

    /// The field at a dotted Terraform path, if that passes through single, plain objects only.
    pub fn at(fields: &'d [Field], path: &str) -> Option<Self> {
        let (mut level, mut chain) = (fields, Vec::new());
        for name in path.split('.') {
            let field = level.iter().find(|field| field.terraform_name == name)?;
            level = &field.fields;
            chain.push(field);
        }
        let field = chain.pop()?;
        let is_open = |parent: &&Field| parent.is_single() && parent.secret.is_none();
        chain.iter().all(is_open).then_some(Self {
            parents: chain,
            field,
        })
    }

    /// The object around the field, unless it is at the top.
    pub fn parent(&self) -> Option<Self> {
        let (field, parents) = self.parents.split_last()?;
        Some(Self {
            parents: parents.to_vec(),
            field,
        })
    }

    /// The fields from the top down to this one.
    pub fn chain(&self) -> impl Iterator<Item = &'d Field> {
        self.parents.iter().copied().chain([self.field])
    }

    /// Whether CEL can see the field, which it cannot if the schema gives it no type.
    pub fn is_typed(&self) -> bool {
        !self.field.is_free_form()
    }

    /// The input structs that have the field.
    pub fn structs(&self) -> &'static [InputStruct] {
        if self.chain().all(Field::in_init_parameters) {
            &[InputStruct::ForProvider, InputStruct::InitProvider]
        } else {
            &[InputStruct::ForProvider]
        }
    }

    /// Such as `boot.mode`.
    pub fn path(&self) -> String {
        let names: Vec<_> = self.chain().map(|field| field.json_name.as_str()).collect();
        names.join(".")
    }

    /// Such as `spec.forProvider.boot.mode`.
    pub fn label(&self) -> String {
        format!("spec.forProvider.{}", self.path())
    }

    /// The field's value below `root`. `None` if CEL cannot spell a name.
    pub fn value(&self, root: &str) -> Option<String> {
        self.chain().try_fold(root.to_owned(), |path, field| {
            Some(format!("{path}.{}", cel_name(&field.json_name)?))
        })
    }

    /// Whether one of `keys`, which stand beside the field, is set in one struct of `spec`.
    pub fn has(&self, spec: &str, side: InputStruct, keys: &[&str]) -> Option<String> {
        let root = side.below(spec);
        let mut terms = Vec::new();
        if side == InputStruct::InitProvider {
            terms.push(format!("has({root})"));
        }
        self.has_below(root, terms, keys)
    }

    /// The same below any root, after the terms that make the root safe to read.
    pub fn has_below(
        &self,
        mut path: String,
        mut terms: Vec<String>,
        keys: &[&str],
    ) -> Option<String> {
        for parent in &self.parents {
            path = format!("{path}.{}", cel_name(&parent.json_name)?);
            terms.push(format!("has({path})"));
        }
        let tests = keys
            .iter()
            .map(|key| Some(format!("has({path}.{})", cel_name(key)?)));
        let any = tests.collect::<Option<Vec<_>>>()?.join(" || ");
        if terms.is_empty() {
            return Some(any);
        }
        terms.push(if keys.len() > 1 {
            format!("({any})")
        } else {
            any
        });
        Some(format!("({})", terms.join(" && ")))
    }

    /// Whether one of `keys` is set in either struct, for a rule on `spec`.
    pub fn has_on_either_side(&self, keys: &[&str]) -> Option<String> {
        let sides = self
            .structs()
            .iter()
            .map(|side| self.has("self", *side, keys));
        Some(sides.collect::<Option<Vec<_>>>()?.join(" || "))
    }
}

impl InputStruct {
    pub fn below(self, spec: &str) -> String {
        match self {
            Self::ForProvider => format!("{spec}.forProvider"),
            Self::InitProvider => format!("{spec}.initProvider"),
        }
    }
}
