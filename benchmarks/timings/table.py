"""The results as Markdown."""

COLUMNS = ("Feature", "Through", "Inputs", "Small", "Usual", "Tenfold", "Growth", "Cores", "Peak MB", "Ratio")


def heading(title):
    return f"\n### {title}\n\n{line(COLUMNS)}\n{line(['---'] * 3 + ['---:'] * 6 + ['---'])}"


def row(case, costs, ratio):
    counts, unit = case.sizes.counts[: len(costs)], case.sizes.unit
    times = [duration(cost.seconds) for cost in costs] + [""] * (3 - len(costs))
    largest = costs[-1]
    return line(
        [
            case.name,
            case.interface.name,
            f"{' / '.join(f'{count:,}' for count in counts)} {unit}" if unit else "",
            *times,
            f"{largest.seconds / costs[1].seconds:.1f}" if len(costs) == 3 else "",
            f"{largest.cpu_seconds / largest.seconds:.1f}" if largest.seconds > 0.2 else "",  # Linux counts in 10 ms
            " → ".join(f"{cost.megabytes:,.0f}" for cost in costs[-2:]),
            "" if ratio is None else f"{rounded(ratio)} × {case.against.name}",
        ]
    )


def duration(seconds):
    return f"{rounded(seconds)} s" if seconds >= 1 else f"{rounded(1000 * seconds)} ms"


def rounded(number):
    return f"{number:.{2 if number < 10 else 1 if number < 100 else 0}f}"


def line(cells):
    return f"| {' | '.join(cells)} |"
