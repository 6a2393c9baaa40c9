import pytest
import torch

from parrotlet.errors import InputError
from parrotlet.models.waveflow import ConditionalWaveFlow, WaveFlow, WaveFlowLoss
from tests.reference import case, cases, close, files, items, names

every_model = pytest.mark.parametrize("name", names("waveflow"))


@every_model
def test_the_bare_flow_matches_paddle_and_inverts(name):
    model, forward, inverse = WaveFlow.from_pretrained(*files(name)), *cases(name, "flow_").values()
    z, log_det_jacobian = model(**forward["in"])
    close(z, forward["out"]["z"])
    close(log_det_jacobian, forward["out"]["log_det_jacobian"])
    close(model.inverse(forward["out"]["z"], forward["in"]["condition"]), forward["in"]["x"][:, : z.shape[1]])
    if "out" in inverse:  # with two flows, Paddle's own inverse is wrong
        close(model.inverse(**inverse["in"]), inverse["out"]["x"])


@every_model
def test_the_vocoder_matches_paddle(name):
    model, groups = ConditionalWaveFlow.from_pretrained(*files(name)), cases(name)
    upsample, forward, infer = groups["upsample"], groups["forward"], groups["infer"]
    close(model.encoder(upsample["in"]["mel"]), upsample["out"]["full"])
    close(model.encoder(upsample["in"]["mel"], trim_conv_artifact=True), upsample["out"]["trimmed"])

    z, log_det_jacobian = model(**forward["in"])
    close(z, forward["out"]["z"])
    close(log_det_jacobian, forward["out"]["log_det_jacobian"])
    close(WaveFlowLoss()(z, log_det_jacobian), forward["out"]["loss"])
    for index, expected in items(forward):
        alone = model(*(x[index : index + 1] for x in (forward["in"]["audio"], forward["in"]["mel"])))
        close(alone[0], expected["z"])
        close(alone[1], expected["log_det_jacobian"])

    audio = model.infer(**infer["in"])
    if "out" in infer:
        close(audio, infer["out"]["audio"])
    assert model.predict(infer["in"]["mel"][0].double().numpy()).shape == audio.shape[1:]


def test_the_loss_matches_paddle():
    for group in cases("waveflow_loss").values():
        close(WaveFlowLoss(group["in"].pop("sigma"))(**group["in"]), group["out"]["loss"])


@pytest.mark.parametrize(
    ("n_flows", "n_layers", "n_group", "kernel_size"),
    [(1, 2, 8, 3), (2, 3, 8, [3, 2]), (3, 1, 16, [1, 3]), (5, 2, 8, 2), (6, 2, 8, 3), (2, 9, 32, [2, 3])],
)
def test_any_flow_inverts_in_training_mode_too(n_flows, n_layers, n_group, kernel_size):
    torch.manual_seed(0)
    model = WaveFlow(n_flows, n_layers, n_group, 4, 3, kernel_size)
    for flow in model.flows:
        torch.nn.init.normal_(flow.output_proj.weight, std=0.2)
    x, condition = torch.randn(2, 5 * n_group), torch.randn(2, 3, 5 * n_group)
    z, log_det_jacobian = model(x, condition)
    assert log_det_jacobian != 0
    close(model.inverse(z, condition), x)


def test_the_log_determinant_is_that_of_the_jacobian():
    model, inputs = WaveFlow.from_pretrained(*files("waveflow_two_flows")), case("waveflow_two_flows", "flow_forward")
    x, condition = inputs["in"]["x"][0, : 2 * model.n_group], inputs["in"]["condition"][:1]
    jacobian = torch.autograd.functional.jacobian(lambda x: model(x[None], condition)[0][0], x)
    close(model(x[None], condition)[1], torch.linalg.slogdet(jacobian).logabsdet[None])


def test_sigma_scales_the_noise():
    torch.manual_seed(0)
    identity = ConditionalWaveFlow([8, 8], 2, 1, 8, 2, 3, 3, sigma=0.5)
    assert identity.infer(torch.zeros(1, 3, 60)).std() == pytest.approx(0.5, abs=0.02)


def test_what_cannot_work_is_refused_clearly():
    with pytest.raises(InputError, match="n_group must be one of"):
        WaveFlow(2, 8, 12, 4, 3, 3)
    model = ConditionalWaveFlow([16, 16], 2, 1, 8, 2, 3, 3)
    with pytest.raises(InputError, match="too short"):
        model.infer(torch.zeros(1, 3, 1))
    with pytest.raises(InputError, match="the condition's"):
        model(torch.zeros(1, 600), torch.zeros(1, 3, 2))


def test_inverse_takes_noise_with_a_channel_axis():
    torch.manual_seed(0)
    model = WaveFlow.from_pretrained(*files("waveflow_two_flows"))
    z, condition = torch.randn(2, 64), torch.randn(2, model.config["mel_bands"], 64)
    assert torch.equal(model.inverse(z[:, None], condition), model.inverse(z, condition))
