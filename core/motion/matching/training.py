"""Learned motion matching (Holden, Kanoun, Perepichka and Popa, 2020): training the four networks on a library."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ...base.arrays import Floats
from ...base.stepwise import Stepwise
from ...body.skeleton import Skeleton
from .features import FEATURES, FUTURE
from .frames import Frames
from .learned import STEPPED_FRAMES
from .library import SHORTEST_PLAY, Library
from .model_folder import LATENTS, Description, write_model
from .networks import Network, Spread, as_tensor

_WIDTH = 256
_LEARNING_RATE = 3e-3
_STEPPER_SHARE = 0.5  # each of its batches is a whole run of frames


@dataclass(frozen=True, eq=False)
class Trained:
    library: Library
    networks: Mapping[str, Network]
    seed: int
    batches: int

    def pose_errors(self) -> Floats:
        """For each of the library's frames: the mean distance of its joints from where the networks rebuild them."""
        library = self.library
        with torch.no_grad():
            latents = self.networks["compressor"](as_tensor(library.frames.vectors()))
            vectors = self.networks["decompressor"](torch.cat([as_tensor(library.features), latents], 1))
        rebuilt = Frames.from_vectors(vectors.double().numpy()).poses(library.skeleton)
        return np.linalg.norm(rebuilt.positions - library.positions, axis=-1).mean(axis=1)

    def write(self, folder: Path, force: bool = False) -> float:
        """Returns the mean pose error."""
        library = self.library
        skeleton = self.library.skeleton
        error = float(self.pose_errors().mean())
        description = Description(skeleton.name, len(skeleton.joints), skeleton.standing_height, library.scales)
        record = {"seed": self.seed, "batches": self.batches, "clips": library.clips, "frames": len(library)}
        files = {name: network.eval().as_onnx(name) for name, network in self.networks.items()}
        write_model(folder, description, files, record | {"mean_pose_error": error}, force)
        return error


def steps_in(batches: int) -> int:
    """How often `train` yields."""
    return 2 * batches + _stepper_batches(batches)


def train(library: Library, seed: int, batches: int) -> Stepwise[Trained]:
    """The same seed gives the same weights on the same machine."""
    features = as_tensor(library.features)
    entries = torch.tensor(library.entries)
    scales = as_tensor(library.scales)
    with _seeded_on_one_thread(seed):
        compressor, decompressor = yield from _autoencoder(library, features, batches)
        with torch.no_grad():
            states = torch.cat([features, compressor(as_tensor(library.frames.vectors()))], 1)
        latent_scale = states[entries, FEATURES:].std(dim=0).mean().clamp(min=1e-3).expand(LATENTS)
        spread = Spread(states[entries].mean(dim=0), torch.cat([scales, latent_scale]))
        stepper = yield from _stepper(library, states, spread, _stepper_batches(batches))
        projector = yield from _projector(states[entries], spread, batches)
    networks = {"compressor": compressor, "decompressor": decompressor, "stepper": stepper, "projector": projector}
    return Trained(library, networks, seed, batches)


def _autoencoder(library: Library, features: Tensor, batches: int) -> Stepwise[tuple[Network, Network]]:
    """It learns every frame, and sees walking twice as often as the rest. Pairs of frames keep its motion smooth."""
    vectors = as_tensor(library.frames.vectors())
    joints_of = _forward_kinematics(library.skeleton)
    firsts = torch.tensor(np.r_[np.flatnonzero(library.has_next), np.flatnonzero(library.is_walkable)])
    poses = Spread.of(vectors, 0.1)
    latents = Spread(torch.zeros(LATENTS), torch.ones(LATENTS))
    states = Spread(*map(torch.cat, zip(Spread.of(features, 0.1), latents, strict=True)))
    compressor = Network(poses, [_WIDTH], latents)
    decompressor = Network(states, [_WIDTH, _WIDTH], poses)
    joints = joints_of(vectors)

    def loss() -> Tensor:
        rows = _drawn(firsts, 96) + torch.arange(2)[:, None]
        latent = compressor(vectors[rows])
        rebuilt = decompressor(torch.cat([features[rows], latent], -1))
        misses = torch.cat([rebuilt - vectors[rows], 4 * (joints_of(rebuilt) - joints[rows])], -1)
        tidiness = 0.004 * latent.square().mean() + 0.04 * latent.diff(dim=0).abs().mean()
        return misses.abs().mean() + 2 * misses.diff(dim=0).abs().mean() + tidiness

    yield from _fit([compressor, decompressor], loss, batches, "Learning the poses")
    return compressor, decompressor


def _stepper(library: Library, states: Tensor, spread: Spread, batches: int) -> Stepwise[Network]:
    """It runs on its own output, from a start that is a little off, as the projector's will be."""
    entries = torch.tensor(library.entries)
    last_rows = torch.tensor(np.flatnonzero(~library.has_next))
    changes = Spread.of(states[entries + 1] - states[entries], 1e-3)
    network = Network(spread, [_WIDTH, _WIDTH], changes)

    def loss() -> Tensor:
        rows = _drawn(entries, 32)
        ends = last_rows[torch.searchsorted(last_rows, rows + SHORTEST_PLAY)]
        wanted = states[torch.minimum(rows + torch.arange(STEPPED_FRAMES)[:, None], ends)]
        run = [wanted[0] + 0.05 * spread.scale * torch.randn_like(wanted[0])]
        while len(run) < STEPPED_FRAMES:
            run.append(run[-1] + network(run[-1]))
        misses = (torch.stack(run) - wanted) / spread.scale
        return misses.abs().mean() + 2 * misses.diff(dim=0).abs().mean()

    yield from _fit([network], loss, batches, "Learning to step")
    return network


def _projector(states: Tensor, spread: Spread, batches: int) -> Stepwise[Network]:
    """From queries that are noisy, or have one frame's pose and part of another's future, to the nearest state."""
    queries = Spread(spread.mean[:FEATURES], spread.scale[:FEATURES])
    network = Network(queries, [_WIDTH] * 4, spread)
    rows = torch.arange(len(states))
    scaled = states[:, :FEATURES] / queries.scale
    count = 128
    lengths = scaled.square().sum(dim=1)
    is_future = torch.arange(FEATURES) >= FUTURE.start

    def loss() -> Tensor:
        asked = scaled[_drawn(rows, count)]
        others = scaled[_drawn(rows, count)]
        asked = asked + torch.rand(count, 1) ** 2 * is_future * (others - asked)
        asked = asked + 0.6 * torch.rand(count, 1) * torch.randn_like(asked)
        nearest = torch.addmm(lengths, asked, scaled.T, alpha=-2).numpy().argmin(axis=1)
        return ((network(asked * queries.scale) - states[nearest]) / spread.scale).abs().mean()

    yield from _fit([network], loss, batches, "Learning to search")
    return network


def _fit(networks: list[Network], loss: Callable[[], Tensor], batches: int, words: str) -> Stepwise[None]:
    optimiser = torch.optim.AdamW([weights for network in networks for weights in network.parameters()], fused=True)
    for batch in range(batches):
        optimiser.param_groups[0]["lr"] = _LEARNING_RATE * min(20 * (batch + 1) / batches, 1 - batch / batches)
        optimiser.zero_grad()
        loss().backward()
        optimiser.step()
        yield words


def _forward_kinematics(skeleton: Skeleton) -> Callable[[Tensor], Tensor]:
    """Vectors (..., V) to joint positions (..., 3 J). The rotations are global, so each is a plain sum of bones."""
    count = len(skeleton.joints)
    bones = np.zeros((count, count, 3))
    for joint, parent in enumerate(skeleton.parents[1:], 1):
        bones[joint] = bones[parent]
        bones[joint, parent] += skeleton.offsets[joint]
    sums = as_tensor(np.kron(bones.transpose(2, 1, 0).reshape(3 * count, count), np.eye(3)))

    def joints_of(vectors: Tensor) -> Tensor:
        first, second = vectors[..., 8:].unflatten(-1, (count, 2, 3)).unbind(-2)
        columns = torch.cat([first, second, torch.linalg.cross(first, second)], -2).flatten(-2)
        return columns @ sums + vectors[..., :3].tile(count)

    return joints_of


def _stepper_batches(batches: int) -> int:
    return max(round(_STEPPER_SHARE * batches), 1)


def _drawn(rows: Tensor, count: int) -> Tensor:
    return rows[torch.randint(len(rows), (count,))]


@contextmanager
def _seeded_on_one_thread(seed: int) -> Iterator[None]:
    """More threads would sum in another order, and gain little on networks this small."""
    threads = torch.get_num_threads()
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(threads)
