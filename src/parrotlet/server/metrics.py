"""What a server counts, for Prometheus."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_FIRST_AUDIO_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.5, 1, 2.5, 10)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter("parrotlet_requests", "Requests that ended", ["protocol", "outcome"], registry=registry)
        self.under_way = Gauge("parrotlet_requests_under_way", "Requests admitted and not ended", registry=registry)
        self.waiting = Gauge("parrotlet_steps_waiting", "Steps of speech waiting for a worker", registry=registry)
        self.audio = Counter("parrotlet_audio_seconds", "Audio made", ["voice"], registry=registry)
        self.warnings = Counter("parrotlet_warnings", "Texts not spoken quite as written", registry=registry)
        self.first_audio = Histogram(
            "parrotlet_first_audio_seconds",
            "From a request's turn, or its first whole sentence, to its first audio",
            buckets=_FIRST_AUDIO_BUCKETS,
            registry=registry,
        )
