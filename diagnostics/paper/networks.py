"""The paper's two networks (its sections 4.1 and 4.2), and their training with early stopping.

Both take standardised rows in time order, [row, input], and treat them as one unbroken series.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from itertools import count, islice, pairwise

import numpy as np
import torch
from torch import Tensor, nn

from diagnostics.learning.shapley import Values
from diagnostics.paper.conjugate_gradient import descend
from diagnostics.paper.settings import LstmSettings, NetworkSettings, TimeDelaySettings

CHUNK_ROWS = 8192  # of one pass through a network, so that its layers stay in the processor's cache
WARM_UP = 16  # steps for which an LSTM sees a section's first row, so that it does not start from an empty memory


class Network(nn.Module):
    """An example is what the network takes at once: a row with its forerunners, or a section of rows."""

    rows_per_example = 1

    @abstractmethod
    def examples(self, inputs: Tensor) -> Tensor:
        """What `forward` takes to give [example, row, output]."""

    @abstractmethod
    def held(self, inputs: Tensor) -> Tensor:
        """[row, output], for each row as if it had held for a long time."""

    @abstractmethod
    def epochs(self, examples: Tensor, targets: Tensor) -> Iterator[None]:
        """Train for one more epoch at each step."""

    def chunks(self, *tensors: Tensor) -> Iterator[tuple[Tensor, ...]]:
        return zip(*(tensor.split(CHUNK_ROWS // self.rows_per_example) for tensor in tensors), strict=True)

    def squared_error(self, examples: Tensor, targets: Tensor) -> Tensor:
        """Summed over the targets that are not NaN."""
        return ((self(examples) - targets.nan_to_num()) * ~targets.isnan()).square().sum()

    @torch.no_grad()
    def predict(self, inputs: Values) -> Values:
        outputs = torch.cat([self(chunk) for (chunk,) in self.chunks(self.examples(_tensor(inputs)))])
        return outputs.flatten(0, 1)[: len(inputs)].numpy()

    @torch.no_grad()
    def settled(self, inputs: Values) -> Values:
        return torch.cat([self.held(chunk) for chunk in _tensor(inputs).split(CHUNK_ROWS // 4)]).numpy()


class TimeDelay(Network):
    """Tanh layers over the present row and `delay` earlier ones. The last layer is linear, since z-scores pass 1."""

    def __init__(self, settings: TimeDelaySettings, inputs: int, outputs: int) -> None:
        super().__init__()
        self.taps = settings.delay + 1
        widths = [inputs * self.taps, *[settings.units] * settings.layers]
        self.hidden = nn.Sequential(*(part for pair in pairwise(widths) for part in (nn.Linear(*pair), nn.Tanh())))
        self.last = _silent_layer(settings.units, outputs)

    def forward(self, examples: Tensor) -> Tensor:
        return self.last(self.hidden(examples))[:, None]

    def examples(self, inputs: Tensor) -> Tensor:
        earlier = (torch.arange(len(inputs))[:, None] - torch.arange(self.taps)).clamp(min=0)
        return inputs[earlier].flatten(1)

    def held(self, inputs: Tensor) -> Tensor:
        return self(inputs.repeat(1, self.taps))[:, 0]

    def epochs(self, examples: Tensor, targets: Tensor) -> Iterator[None]:
        parameters, known = list(self.parameters()), int(targets.isfinite().sum())

        def objective(weights: Tensor) -> tuple[float, Tensor]:
            nn.utils.vector_to_parameters(weights, parameters)
            loss, gradient = 0.0, torch.zeros_like(weights)
            for chunk in self.chunks(examples, targets):
                error = self.squared_error(*chunk) / known
                loss += error.item()
                gradient += nn.utils.parameters_to_vector(torch.autograd.grad(error, parameters))
            return loss, gradient

        for weights in descend(objective, nn.utils.parameters_to_vector(parameters).detach()):
            nn.utils.vector_to_parameters(weights, parameters)
            yield


class Lstm(Network):
    """The standard LSTM, over sections that do not overlap. The paper's equation 6 has a stray sigmoid."""

    def __init__(self, settings: LstmSettings, inputs: int, outputs: int) -> None:
        super().__init__()
        self.settings, self.rows_per_example = settings, settings.section
        self.memory = nn.LSTM(inputs, settings.units, batch_first=True)
        self.dropout = nn.Dropout(settings.dropout)
        self.last = _silent_layer(settings.units, outputs)

    def forward(self, examples: Tensor) -> Tensor:
        states, _ = self.memory(torch.cat([examples[:, :1].expand(-1, WARM_UP, -1), examples], dim=1))
        return self.last(self.dropout(states[:, WARM_UP:]))

    def examples(self, inputs: Tensor) -> Tensor:
        return _sections(inputs, self.rows_per_example, 0.0)

    def held(self, inputs: Tensor) -> Tensor:
        return self(inputs[:, None])[:, 0]

    def epochs(self, examples: Tensor, targets: Tensor) -> Iterator[None]:
        solvers: dict[str, Callable[..., torch.optim.Optimizer]] = {
            "adam": torch.optim.Adam,
            "sgdm": partial(torch.optim.SGD, momentum=0.9),
            "rmsprop": torch.optim.RMSprop,
        }
        settings = self.settings
        solver = solvers[settings.solver](self.parameters(), lr=settings.learning_rate)
        schedule = torch.optim.lr_scheduler.StepLR(solver, settings.drop_period, settings.drop_factor)
        for _ in count():
            self.train()
            for batch in torch.randperm(len(examples)).tensor_split(-(-len(examples) // settings.batch)):
                solver.zero_grad()
                (self.squared_error(examples[batch], targets[batch]) / targets[batch].isfinite().sum()).backward()
                solver.step()
            schedule.step()
            self.eval()
            yield


@dataclass(frozen=True)
class Trained:
    network: Network  # as it was at its least validation error
    losses: list[float]  # the mean squared validation error before training and after each epoch


def build(settings: NetworkSettings, inputs: int, outputs: int) -> Network:
    if isinstance(settings, LstmSettings):
        return Lstm(settings, inputs, outputs).eval()
    return TimeDelay(settings, inputs, outputs).eval()


def train(
    settings: NetworkSettings,
    inputs: Values,
    training: Values,
    validation: Values,
    seed: int = 0,
    progress: Callable[[float], None] = lambda done: None,
) -> Trained:
    """`training` and `validation` are targets for all the rows, NaN wherever a row is not theirs."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = build(settings, inputs.shape[1], training.shape[1])
        examples = network.examples(_tensor(inputs))

        def having(values: Values) -> tuple[Tensor, Tensor]:
            targets = _sections(_tensor(values), network.rows_per_example, torch.nan)
            used = targets.isfinite().flatten(1).any(dim=1)
            return examples[used], targets[used]

        checks, checked = list(network.chunks(*having(validation))), max(1, int(np.isfinite(validation).sum()))

        @torch.no_grad()
        def validation_loss() -> float:
            return sum(network.squared_error(*chunk).item() for chunk in checks) / checked

        losses, best_epoch, best = [validation_loss()], 0, deepcopy(network.state_dict())
        for epoch, _ in enumerate(islice(network.epochs(*having(training)), settings.epochs), 1):
            losses.append(validation_loss())
            progress(epoch / settings.epochs)
            if losses[-1] < losses[best_epoch]:
                best_epoch, best = epoch, deepcopy(network.state_dict())
            elif epoch - best_epoch >= settings.patience:
                break
    network.load_state_dict(best)
    return Trained(network, losses)


def _silent_layer(inputs: int, outputs: int) -> nn.Linear:
    """All zeros, so that a network that learns nothing predicts the mean."""
    layer = nn.Linear(inputs, outputs)
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


def _sections(rows: Tensor, length: int, padding: float) -> Tensor:
    return nn.functional.pad(rows, (0, 0, 0, -len(rows) % length), value=padding).unflatten(0, (-1, length))


def _tensor(values: Values) -> Tensor:
    return torch.from_numpy(np.require(values, np.float32, ["C", "W"]))
