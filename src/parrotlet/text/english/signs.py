"""The names of signs and Greek letters."""

from parrotlet.text.english.rule import table

GREEK = table(
    """α|Α alpha, β|Β beta, γ|Γ gamma, δ|Δ delta, ε|Ε epsilon, ζ|Ζ zeta, η|Η eta, θ|Θ theta, ι|Ι iota, κ|Κ kappa
    λ|Λ lambda, μ|Μ mu, ν|Ν nu, ξ|Ξ xi, ο|Ο omicron, π|Π pi, ρ|Ρ rho, σ|ς|Σ sigma, τ|Τ tau, υ|Υ upsilon, φ|Φ phi
    χ|Χ chi, ψ|Ψ psi, ω|Ω omega"""
)
SIGNS = table(
    """& and, + plus, = equals, @ at, % percent, ‰ per mille, ° degrees, × times, ÷ divided by, − minus
    ± plus or minus, ∓ minus or plus, ≠ is not equal to, ≈|≅|≃ is approximately, ≡ is equivalent to
    ≤|⩽ is less than or equal to, ≥|⩾ is greater than or equal to, ≪ is much less than, ≫ is much greater than
    ∝ is proportional to, √ the square root of, ∛ the cube root of, ∞ infinity, ∑ the sum of, ∏ the product of
    ∫ the integral of, ∂ partial, ∇ del, ∈ in, ∉ not in, ⊂|⊆ is a subset of, ∪ union, ∩ intersection, ∅ the empty set
    ∀ for all, ∃ there exists, ¬ not, ∧ and, ∨ or, ∴ therefore, ∠ angle, ⊥ is perpendicular to, →|⟶|➔ to, ⇒ implies
    ⇔ if and only if, ← left arrow, ↑ up, ↓ down, § section, ¶ paragraph, © copyright, ♯ sharp, ♭ flat, ♮ natural
    ⌘ command, ⌥ option, ⇧ shift, $ dollar, ¢ cent, £ pound, € euro, ¥ yen, ₹ rupee, ₩ won, ₽ ruble, ₿ bitcoin
    ₺ lira, ₪ shekel, ₫ dong, ₱ peso, ฿ baht, ₦ naira, ₴ hryvnia"""
)
COMPASS = table("N north, S south, E east, W west, NE northeast, NW northwest, SE southeast, SW southwest")
