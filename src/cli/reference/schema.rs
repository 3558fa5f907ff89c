//! What serde types write, read from their JSON schemas.

use std::collections::VecDeque;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::Value;

#[derive(Clone, PartialEq)]
pub(super) enum Shape {
    /// By JSON Schema's name for it, such as `integer` or `null`.
    Scalar(String),
    /// Always this JSON.
    Constant(String),
    List(Box<Shape>),
    /// An object with any keys.
    Map(Box<Shape>),
    /// The [`Object`] of this name.
    Object(String),
    OneOf(Vec<Shape>),
    Any,
}

pub(super) struct Object {
    pub name: String,
    pub description: String,
    pub keys: Vec<Key>,
}

pub(super) struct Key {
    pub name: String,
    pub shape: Shape,
    pub is_optional: bool,
    pub description: String,
}

pub(super) struct Schemas {
    generator: SchemaGenerator,
    /// The objects that shapes have named so far.
    named: Vec<String>,
    unread: VecDeque<String>,
}

impl Schemas {
    pub(super) fn new() -> Self {
        let generator = SchemaSettings::default().for_serialize().into_generator();
        Self { generator, named: Vec::new(), unread: VecDeque::new() }
    }

    pub(super) fn add<T: JsonSchema>(&mut self) -> Shape {
        let schema = self.generator.subschema_for::<T>();
        self.shape(schema.as_value())
    }

    /// Every object within the types that were added, once.
    pub(super) fn into_objects(mut self) -> Vec<Object> {
        let mut objects = Vec::new();
        while let Some(name) = self.unread.pop_front() {
            let schema = self.generator.definitions()[&name].clone();
            let keys = self.keys(&schema);
            objects.push(Object { name, description: description(&schema), keys });
        }
        objects
    }

    fn keys(&mut self, object: &Value) -> Vec<Key> {
        let required = items(&object["required"]);
        let mut keys = Vec::new();
        for (name, schema) in object["properties"].as_object().into_iter().flatten() {
            let is_optional = !required.iter().any(|key| key == name);
            let mut shape = self.shape(schema);
            if is_optional {
                // serde leaves such a key out, where it would be null.
                shape = shape.without_null();
            }
            let description = description(schema);
            keys.push(Key { name: name.clone(), shape, is_optional, description });
        }
        // A flattened enum adds the keys of one of its variants.
        for variant in alternatives(object) {
            for key in self.keys(variant) {
                keys.push(Key { is_optional: true, ..key });
            }
        }
        keys
    }

    fn shape(&mut self, schema: &Value) -> Shape {
        if let Some(reference) = schema["$ref"].as_str() {
            return self.definition(reference.trim_start_matches("#/$defs/"));
        }
        if let Some(value) = schema.get("const") {
            return Shape::Constant(value.to_string());
        }
        let mut shapes = Vec::new();
        for value in items(&schema["enum"]) {
            shapes.push(Shape::Constant(value.to_string()));
        }
        for alternative in alternatives(schema) {
            shapes.push(self.shape(alternative));
        }
        if shapes.is_empty() {
            for name in items(&schema["type"]) {
                shapes.push(self.shape_of_type(name.as_str().unwrap(), schema));
            }
        }
        Shape::one_of(shapes)
    }

    fn shape_of_type(&mut self, name: &str, schema: &Value) -> Shape {
        match name {
            "array" => Shape::List(Box::new(self.shape(&schema["items"]))),
            "object" => Shape::Map(Box::new(self.shape(&schema["additionalProperties"]))),
            _ => Shape::Scalar(name.into()),
        }
    }

    /// Only objects go by their names. Enums and wrappers are written out where they are used.
    fn definition(&mut self, name: &str) -> Shape {
        let schema = self.generator.definitions()[name].clone();
        if schema.get("properties").is_none() {
            return self.shape(&schema);
        }
        if !self.named.iter().any(|other| other == name) {
            self.named.push(name.into());
            self.unread.push_back(name.into());
        }
        Shape::Object(name.into())
    }
}

impl Shape {
    fn one_of(shapes: Vec<Self>) -> Self {
        let mut shapes: Vec<Self> = shapes.into_iter().flat_map(Self::into_choices).collect();
        match shapes.len() {
            0 => Self::Any,
            1 => shapes.remove(0),
            _ => Self::OneOf(shapes),
        }
    }

    fn into_choices(self) -> Vec<Self> {
        match self {
            Self::OneOf(shapes) => shapes,
            shape => vec![shape],
        }
    }

    fn without_null(self) -> Self {
        let mut shapes = self.into_choices();
        shapes.retain(|shape| *shape != Self::Scalar("null".into()));
        Self::one_of(shapes)
    }
}

/// A schema's keywords hold a list, one item, or nothing.
fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        item => std::slice::from_ref(item),
    }
}

fn alternatives(schema: &Value) -> impl Iterator<Item = &Value> {
    items(&schema["oneOf"]).iter().chain(items(&schema["anyOf"]))
}

fn description(schema: &Value) -> String {
    let comment = schema["description"].as_str().unwrap_or_default();
    comment.replace('\n', " ").replace("`None`", "Null")
}
