//! Sends each `.wgsl` file of a folder through naga's HLSL, MSL and SPIR-V writers.
//!
//! Usage: `shader-check FOLDER OUT`. Each entry point's HLSL goes to `OUT/FILE.ENTRY.PROFILE.hlsl`.

mod fxc;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail, ensure};
use naga::back::{PipelineConstants, hlsl, msl, pipeline_constants, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{EntryPoint, Module, ShaderStage};

fn main() -> Result<ExitCode> {
    let arguments = Vec::from_iter(std::env::args_os().skip(1).map(PathBuf::from));
    let [folder, out] = &arguments[..] else { bail!("usage: shader-check FOLDER OUT") };
    let entries = folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))?;
    let mut files = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<PathBuf>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "wgsl"));
    files.sort();
    ensure!(!files.is_empty(), "{} has no .wgsl file", folder.display());

    let mut passed = 0;
    for file in &files {
        match check(file, out) {
            Ok(()) => passed += 1,
            Err(error) => eprintln!("error: {}: {error:#}", file.display()),
        }
    }
    println!("naga: {passed} of {} modules pass", files.len());
    Ok(if passed == files.len() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn check(file: &Path, out: &Path) -> Result<()> {
    let source = std::fs::read_to_string(file)?;
    let module = naga::front::wgsl::parse_str(&source)
        .map_err(|error| anyhow!(error.emit_to_string(&source)))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all())
        .validate(&module)
        .map_err(|error| anyhow!(error.emit_to_string(&source)))?;
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    for entry in &module.entry_points {
        let hlsl = translate(&module, &info, entry).with_context(|| entry.name.clone())?;
        let profile = match entry.stage {
            ShaderStage::Vertex => "vs_6_6",
            ShaderStage::Fragment => "ps_6_6",
            ShaderStage::Compute => "cs_6_6",
            other => bail!("WebGPU has no {other:?} stage"),
        };
        std::fs::write(out.join(format!("{stem}.{}.{profile}.hlsl", hlsl.entry)), hlsl.source)?;
    }
    let refused = fxc::dynamic_component_stores(&module, &info).into_iter().map(|span| {
        let line = span.location(&source).line_number;
        format!("\n  line {line}: {}", source.lines().nth(line as usize - 1).unwrap_or("").trim())
    });
    let refused: String = refused.collect();
    ensure!(
        refused.is_empty(),
        "FXC cannot assign to part of a vector or matrix by a run-time index (X3500):{refused}"
    );
    Ok(())
}

struct Hlsl {
    source: String,
    /// naga renames an entry point whose name HLSL reserves.
    entry: String,
}

/// One entry point through every writer, with the bounds checks that wgpu asks for.
fn translate(module: &Module, info: &ModuleInfo, entry: &EntryPoint) -> Result<Hlsl> {
    let unset = module.overrides.iter().filter(|(_, constant)| constant.init.is_none());
    let constants: PipelineConstants = unset
        .filter_map(|(_, constant)| constant.id.map(|id| id.to_string()).or(constant.name.clone()))
        .map(|key| (key, 1.0))
        .collect();
    let wanted = Some((entry.stage, entry.name.as_str()));
    let (module, info) = pipeline_constants::process_overrides(module, info, wanted, &constants)?;
    let entry_point = Some((entry.stage, entry.name.clone()));
    let restrict = naga::proc::BoundsCheckPolicy::Restrict;
    let bounds_check_policies = naga::proc::BoundsCheckPolicies {
        index: restrict,
        buffer: restrict,
        image_load: restrict,
        ..Default::default()
    };

    let options = spv::Options { bounds_check_policies, ..Default::default() };
    let pipeline =
        spv::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone() };
    spv::write_vec(&module, &info, &options, Some(&pipeline)).context("SPIR-V")?;

    // 64-bit atomics need Metal 2.4, and shader model 6.6.
    let options =
        msl::Options { lang_version: (2, 4), bounds_check_policies, ..Default::default() };
    let pipeline = msl::PipelineOptions { entry_point: entry_point.clone(), ..Default::default() };
    let (_, written) = msl::write_string(&module, &info, &options, &pipeline).context("MSL")?;
    written.entry_point_names.into_iter().collect::<Result<Vec<_>, _>>().context("MSL")?;

    let options = hlsl::Options { shader_model: hlsl::ShaderModel::V6_6, ..Default::default() };
    let (pipeline, mut source) = (hlsl::PipelineOptions { entry_point }, String::new());
    let written = hlsl::Writer::new(&mut source, &options, &pipeline)
        .write(&module, &info, None)
        .context("HLSL")?;
    let entry = written.entry_point_names.into_iter().next().context("HLSL")?.context("HLSL")?;
    Ok(Hlsl { source, entry })
}
