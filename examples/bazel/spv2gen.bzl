"""Compiles SPIR-V modules for Intel GPUs, on a persistent worker."""

def _spv2gen_binary(ctx):
    output = ctx.actions.declare_file(ctx.label.name + ".bin")
    args = ctx.actions.args()
    args.add("compile")
    args.add_all(ctx.files.srcs)
    if len(ctx.files.srcs) > 1:
        args.add("--link")
    args.add_joined("--device", ctx.attr.devices, join_with = ",")
    args.add("-o", output)
    args.add_all(ctx.attr.opts)

    # A worker gets this file's lines as its request. Under any other strategy, spv2gen reads the file.
    args.use_param_file("--flagfile=%s", use_always = True)
    args.set_param_file_format("multiline")
    ctx.actions.run(
        executable = ctx.executable.compiler,
        arguments = [args],
        inputs = ctx.files.srcs,
        outputs = [output],
        mnemonic = "Spv2gen",
        progress_message = "Compiling SPIR-V to %{output}",
        execution_requirements = {"supports-workers": "1", "requires-worker-protocol": "json"},
        use_default_shell_env = True,
    )
    return [DefaultInfo(files = depset([output]))]

spv2gen_binary = rule(
    implementation = _spv2gen_binary,
    doc = "Makes NAME.bin: a zebin, or a fat archive for several devices.",
    attrs = {
        "srcs": attr.label_list(doc = "Several are linked.", allow_files = [".spv", ".spvasm"], allow_empty = False),
        "devices": attr.string_list(doc = "As `spv2gen devices` names them.", allow_empty = False),
        "opts": attr.string_list(doc = "More options of `spv2gen compile`."),
        "compiler": attr.label(default = "@spv2gen", allow_single_file = True, executable = True, cfg = "exec"),
    },
)

def _installed_spv2gen(ctx):
    command = ctx.which("spv2gen") or fail("spv2gen is not on the PATH")

    # The command's own file never changes, so a new version has to show in the script that Bazel runs.
    bundle = command.realpath.dirname.dirname.get_child("bundle")
    build = ctx.read(bundle.get_child("build.txt"), watch = "yes")
    ctx.file("spv2gen", '#!/bin/sh\n# %s\nexec "%s" "%s" "$@"\n' % (build, ctx.which("node"), command.realpath))
    ctx.file("BUILD.bazel", 'exports_files(["spv2gen"])\n')

installed_spv2gen = repository_rule(
    implementation = _installed_spv2gen,
    doc = "The spv2gen on the PATH. For remote execution, set `compiler` to a target that holds Node and the package.",
    environ = ["PATH"],
    local = True,
)
