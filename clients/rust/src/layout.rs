//! A tensor's extents and strides, and the `i32` parameters that cutile makes of them.

/// What the caller said about a tensor. What was left out has a default.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Layout {
    pub shape: Option<Vec<usize>>,
    pub strides: Option<Vec<usize>>,
    pub partition: Option<Vec<usize>>,
}

impl Layout {
    /// The parameters that follow the pointer to `len` elements, each with what it is.
    pub fn parameters(&self, len: usize, mutable: bool) -> Result<Vec<(String, i32)>, String> {
        let shape = self.shape.clone().unwrap_or_else(|| vec![len]);
        let strides = self.strides(&shape, len)?;
        let partition = self.partition(&shape, mutable)?;
        let mut groups = vec![("extent", &shape[..]), ("stride", &strides)];
        if mutable {
            groups.extend([("partition extent", partition), ("partition stride", &strides)]);
        }
        let mut parameters = Vec::new();
        for (role, values) in groups {
            for (axis, &value) in values.iter().enumerate() {
                let value = i32::try_from(value)
                    .map_err(|_| format!("{role} {axis} is {value}, which exceeds i32"))?;
                parameters.push((format!("{role} {axis}"), value));
            }
        }
        Ok(parameters)
    }

    fn strides(&self, shape: &[usize], len: usize) -> Result<Vec<usize>, String> {
        let Some(strides) = &self.strides else {
            let (strides, size) = row_major(shape);
            if size != len {
                return Err(format!("shape {shape:?} does not have the slice's {len} elements"));
            }
            return Ok(strides);
        };
        if strides.len() != shape.len() {
            return Err(format!("strides {strides:?} and shape {shape:?} differ in rank"));
        }
        if span(shape, strides) > len {
            return Err(format!(
                "shape {shape:?} with strides {strides:?} reaches past the slice's {len} elements"
            ));
        }
        Ok(strides.clone())
    }

    fn partition<'a>(&'a self, shape: &'a [usize], mutable: bool) -> Result<&'a [usize], String> {
        match &self.partition {
            None => Ok(shape),
            Some(_) if !mutable => Err("only Arg::tensor has a partition".into()),
            Some(tile) if tile.len() != shape.len() => {
                Err(format!("partition {tile:?} and shape {shape:?} differ in rank"))
            }
            Some(tile) if tile.contains(&0) => Err(format!("partition {tile:?} is empty")),
            Some(tile) => Ok(tile),
        }
    }
}

/// The strides and the size of a dense tensor. No slice is long enough for a size that saturates.
fn row_major(shape: &[usize]) -> (Vec<usize>, usize) {
    let mut strides = vec![0; shape.len()];
    let mut size = 1_usize;
    for (stride, &extent) in strides.iter_mut().zip(shape).rev() {
        *stride = size;
        size = size.saturating_mul(extent);
    }
    (strides, size)
}

/// The number of elements from a tensor's first to its last.
fn span(shape: &[usize], strides: &[usize]) -> usize {
    if shape.contains(&0) {
        return 0;
    }
    let steps = shape.iter().zip(strides);
    steps.fold(1, |span: usize, (extent, &stride)| {
        span.saturating_add((extent - 1).saturating_mul(stride))
    })
}
