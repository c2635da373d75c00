//! Declaring the Rust twins of shaders' structs and constants, so that a test can compare them.

/// How Rust lays out one record.
#[derive(Debug)]
pub struct RecordLayout {
    /// The struct's, in both languages.
    pub name: &'static str,
    /// In bytes.
    pub size: usize,
    /// Each field's name and offset.
    pub offsets: &'static [(&'static str, usize)],
}

/// Declares constants, and in tests lists them as `CONSTANTS`.
#[doc(hidden)]
#[macro_export]
macro_rules! shader_constants {
    ($($name:ident = $value:expr;)+) => {
        $(pub(crate) const $name: u32 = $value;)+
        #[cfg(test)]
        const CONSTANTS: &[(&str, u32)] = &[$((stringify!($name), $name)),+];
    };
}

/// Declares structs whose default is all zeros, and in tests lists them as `LAYOUTS`.
#[doc(hidden)]
#[macro_export]
macro_rules! shader_records {
    ($($name:ident { $($field:ident: $type:ty),+ $(,)? })+) => {
        $(
            #[repr(C)]
            #[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
            pub(crate) struct $name { $(pub $field: $type),+ }

            impl Default for $name {
                #[inline]
                fn default() -> Self {
                    bytemuck::Zeroable::zeroed()
                }
            }
        )+
        #[cfg(test)]
        const LAYOUTS: &[$crate::internal::RecordLayout] = &[$($crate::internal::RecordLayout {
            name: stringify!($name),
            size: size_of::<$name>(),
            offsets: &[$((stringify!($field), std::mem::offset_of!($name, $field))),+],
        }),+];
    };
}
