"""Finds or fetches an engine's weights, and hashes them."""

from dataclasses import dataclass
from pathlib import Path

from nulltest.base.errors import InputError, Unavailable
from nulltest.base.hashes import digest
from nulltest.data.fetch import NotFetched, content_digest, locate
from nulltest.data.manifest import PinnedFile, pinned_under
from nulltest.engines.fitting import stated
from nulltest.engines.hub import hub_folder
from nulltest.engines.imports import locate_module
from nulltest.engines.revisions import held, revision_of
from nulltest.engines.secrets import read_secrets
from nulltest.engines.spec import EngineSpec

_SAFETENSORS = "model.safetensors"
_MOONSHINE = "nulltest.engines.recognizers.moonshine.adapter:Moonshine"


@dataclass(frozen=True)
class Weights:
    path: Path
    sha256: str  # Of the file; for a checkpoint's folder, of the file with its tensors.
    digest: str  # Of everything at the path.
    revision: str | None = None  # The hub's commit.
    coarser_than_asked: bool = False  # They are stored as int8, and the compute type is a finer one.


def find_weights(spec: EngineSpec) -> Weights | None:
    read_secrets(spec)  # Without its key, there is no point in a download.
    if spec.weights is None:
        return None
    scheme, _, name = spec.weights.partition(":")
    if scheme == "whisper":
        return _whisper(name, stated(spec, "compute_type"))
    if scheme == "hub" and spec.adapter == _MOONSHINE:
        return _moonshine(name)
    if scheme == "hub":
        folder = held(spec.weights, lambda: hub_folder(name, ["*.json", _SAFETENSORS]))
        if not (folder / _SAFETENSORS).exists():
            raise InputError(f"{name}: has no {_SAFETENSORS}. Give a checkpoint that was saved with one.")
        return Weights(
            folder, content_digest(folder / _SAFETENSORS), path_digest(folder), revision_of(folder)
        )
    if scheme == "onnx-asr":
        if locate_module("onnx_asr", Path(__file__).parent) is None:
            raise Unavailable(spec.remedy)
        from nulltest.engines.recognizers.onnx_models import onnx_folder

        quantization = stated(spec, "quantization")
        path = held([spec.weights, quantization], lambda: onnx_folder(name, quantization))
    elif scheme == "hub-file":
        owner, repository, inside = [*name.split("/", 2), "", ""][:3]
        path = held(spec.weights, lambda: hub_folder(f"{owner}/{repository}", [inside]) / inside)
        if not path.is_file():
            raise Unavailable(f"{owner}/{repository} has no file '{inside}'. Write hub-file:OWNER/NAME/PATH.")
    elif scheme == "ai-coustics":
        if locate_module("aic_sdk", Path(__file__).parent) is None:
            raise Unavailable(spec.remedy)
        from nulltest.engines.enhancers.quail import download_model

        path = download_model(name)
    elif scheme == "pinned":
        if not (files := pinned_weights(name)):
            raise Unavailable(spec.remedy or f"The manifest has no file {name}. Give a path instead.")
        try:
            path, *_ = map(locate, files)
        except NotFetched as error:
            raise Unavailable(str(error)) from None
        if name.endswith("/"):
            hashes = digest({file.name: file.sha256 for file in files})
            return Weights(path.parent, hashes, hashes)
    elif scheme == "package":
        package, _, inside = name.partition("/")
        home = locate_module(package, Path(__file__).parent)
        if home is None or not (path := min(home.parent.glob(inside), default=home / "none")).exists():
            raise Unavailable(
                spec.remedy
                or f"The package {package} is missing or lacks {inside}. Run: pip install -U {package}"
            )
    else:
        path = Path(spec.weights)
    return Weights(path, path_digest(path), path_digest(path), revision_of(path))


def _whisper(name: str, compute_type: str | None) -> Weights:
    from nulltest.engines.recognizers import whisper_files as files

    precision = compute_type if compute_type in files.FINER_THAN_INT8 else files.INT8
    folder = files.model_folder(name, precision)
    return Weights(
        folder,
        content_digest(folder / "model.bin"),
        path_digest(folder),
        files.model_revision(name, folder),
        coarser_than_asked=precision != files.INT8 and files.holds_int8(folder),
    )


def _moonshine(name: str) -> Weights:
    from nulltest.engines.recognizers.moonshine import files
    from nulltest.engines.recognizers.moonshine.folder import rebuilt_folder

    folder = rebuilt_folder(name)
    return Weights(folder, digest(files.HASHES), path_digest(folder), files.REVISION)


def pinned_weights(name: str) -> list[PinnedFile]:
    """One file or, if the name ends in a slash, all in that folder."""
    return [file for file in pinned_under(name, "") if name.endswith("/") or file.path == name]


def path_digest(path: Path) -> str:
    """The SHA-256 of a file, or a digest of all the files in a folder but the hidden ones."""
    if path.is_file():
        return content_digest(path)
    if not path.is_dir():
        raise Unavailable(f"{path} does not exist. Put the file there, or correct the path.")
    inside = ((file.relative_to(path), file) for file in path.rglob("*") if file.is_file())
    return digest(
        {
            name.as_posix(): content_digest(file)
            for name, file in inside
            if not any(part.startswith(".") or part == "__pycache__" for part in name.parts)
        }
    )
