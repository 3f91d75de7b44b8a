"""A Lean proof that an identity may be checked on a few long integers. This is Kronecker's substitution.

Lean's kernel is slow to walk through lists of terms, but it multiplies integers natively. So each variable becomes a
power of one large base, which packs thousands of coefficients into one number. With many variables that number is
mostly zeros, so it is kept in blocks. Lean works out the base and the degree itself, and trusts nothing that is here.
"""

PACKING = """\
noncomputable section
open Lean.Grind
attribute [local instance] Ring.intCast
variable {K : Type} [Field K] {M : Nat → K → Prop} {x : Nat → K} {b D d e n : Nat}

-- With these instances, the text of an expression may also be read as its syntax tree.
inductive Formula (n : Nat)
  | number (k : Nat) | letter (i : Fin n) | pow (p : Formula n) (k : Nat) | neg (p : Formula n)
  | add (p q : Formula n) | sub (p q : Formula n) | mul (p q : Formula n) | div (p q : Formula n)
instance {k} : OfNat (Formula n) k := ⟨.number k⟩
instance : HPow (Formula n) Nat (Formula n) := ⟨.pow⟩
instance : Neg (Formula n) := ⟨.neg⟩
instance : Add (Formula n) := ⟨.add⟩
instance : Sub (Formula n) := ⟨.sub⟩
instance : Mul (Formula n) := ⟨.mul⟩
instance : Div (Formula n) := ⟨.div⟩
def value (x : Nat → K) : Formula n → K := Formula.rec (OfNat.ofNat ·) (x ·) (fun _ k u => u ^ k) (fun _ u => -u)
  (fun _ _ u v => u + v) (fun _ _ u v => u - v) (fun _ _ u v => u * v) (fun _ _ u v => u / v)

def isConstant : Formula n → Bool := Formula.rec (fun _ => true) (fun _ => false) (fun _ _ => id) (fun _ => id)
  (fun _ _ => and) (fun _ _ => and) (fun _ _ => and) (fun _ _ => and)
def divisor (q : Formula n) : Rat := if isConstant q then value (fun _ => 0) q else 0
open Field.NormNum in
theorem value_constant [IsCharP K 0] {q : Formula n} (h : isConstant q) :
    value x q = ofRat (value (fun _ => 0) q) := by
  induction q with
  | number k => exact ofNat_eq k
  | letter => contradiction
  | pow _ k ih => exact (congrArg (· ^ k) (ih h)).trans (ofRat_npow ..).symm
  | neg _ ih => exact (congrArg (-·) (ih h)).trans (ofRat_neg _).symm
  | add _ _ l r | sub _ _ l r | mul _ _ l r | div _ _ l r =>
    have h := Bool.and_eq_true_iff.1 h
    simp only [value, ofRat_add, ofRat_sub, ofRat_mul, ofRat_div] at l r ⊢
    rw [l h.1, r h.2]

-- `bottom p * p` has whole coefficients, whose absolute values add up to at most `size p`. If p divides by anything
-- but a constant other than 0, then `bottom p` is 0, and that says nothing of p.
def degree : Formula n → Nat := Formula.rec (fun _ => 0) (fun _ => 1) (fun _ k d => d.mul k) (fun _ d => d)
  (fun _ _ d e => d.add (e.sub d)) (fun _ _ d e => d.add (e.sub d)) (fun _ _ => Nat.add) (fun _ _ d _ => d)
def bottom : Formula n → Nat := Formula.rec (fun _ => 1) (fun _ => 1) (fun _ k d => d.pow k) (fun _ d => d)
  (fun _ _ => Nat.lcm) (fun _ _ => Nat.lcm) (fun _ _ => Nat.mul) (fun _ q d _ => d * (divisor q).num.natAbs)
def share (p q : Formula n) := (bottom q).div ((bottom p).gcd (bottom q))
def flipped (q : Formula n) : Int := (divisor q).num.sign * (divisor q).den
def size : Formula n → Nat := Formula.rec id (fun _ => 1) (fun _ k s => s.pow k) (fun _ s => s)
  (fun p q s t => ((share p q).mul s).add ((share q p).mul t))
  (fun p q s t => ((share p q).mul s).add ((share q p).mul t)) (fun _ _ => Nat.mul)
  (fun _ q s _ => (flipped q).natAbs * s)

-- A long integer, as a sum of blocks (plus - minus) * b^place with rising places.
inductive Blocks | nil | cons (place plus minus : Nat) (rest : Blocks)
def Blocks.sum (b : Int) : Blocks → Int := rec 0 fun k p m _ rest => (p - m) * b ^ k + rest
def Blocks.add : Blocks → Blocks → Blocks := rec id fun k p m r left => rec (cons k p m r) fun l q n s right =>
  (k.beq l).rec ((k.ble l).rec (cons l q n right) (cons k p m (left (cons l q n s))))
    (cons k (p.add q) (m.add n) (left s))
def Blocks.row (k p m : Nat) : Blocks → Blocks := rec nil fun l q n _ =>
  cons (k.add l) ((p.mul q).add (m.mul n)) ((p.mul n).add (m.mul q))
def Blocks.mul (u v : Blocks) : Blocks := u.rec nil fun k p m _ => (v.row k p m).add
def Blocks.pow (k : Nat) : Blocks → Blocks
  | cons l p 0 nil => cons (l.mul k) (p.pow k) 0 nil
  | u => k.rec (cons 0 1 0 nil) fun _ => u.mul
def Blocks.scale (k : Nat) (u : Blocks) : Blocks := (k.beq 1).rec (u.row 0 k 0) u
def Blocks.isZero : Blocks → Bool := rec true fun _ p m _ rest => (p.beq m).rec false rest
theorem Blocks.sum_cons {k p m r} : sum b (cons k p m r) = (p - m) * (b : Int) ^ k + sum b r := rfl
theorem Blocks.sum_add (u v : Blocks) : (u.add v).sum b = u.sum b + v.sum b := by
  induction u generalizing v with
  | nil => exact (Int.zero_add _).symm
  | cons k p m r left => induction v with
    | nil => exact (Int.add_zero _).symm
    | cons l q n s right =>
      show sum b ((k.beq l).rec ((k.ble l).rec (cons l q n ((cons k p m r).add s))
        (cons k p m (r.add (cons l q n s)))) (cons k (p + q) (m + n) (r.add s))) = _
      cases h : k.beq l
      · cases k.ble l <;> simp only [sum_cons, left, right] <;> omega
      · simp only [sum_cons, left, Nat.eq_of_beq_eq_true h, Int.natCast_add, Int.sub_mul, Int.add_mul]; omega
theorem Blocks.sum_row (k p m : Nat) (u : Blocks) : (u.row k p m).sum b = (p - m) * (b : Int) ^ k * u.sum b := by
  induction u with
  | nil => exact (Int.mul_zero _).symm
  | cons l q n r ih =>
    show (p * q + m * n - (p * n + m * q)) * (b : Int) ^ (k + l) + (r.row k p m).sum b = _
    rw [ih, sum_cons, Int.pow_add]; grobner
theorem Blocks.sum_mul (u v : Blocks) : (u.mul v).sum b = u.sum b * v.sum b := by
  induction u with
  | nil => exact (Int.zero_mul _).symm
  | cons k p m r ih => exact (sum_add (v.row k p m) (r.mul v)).trans (by rw [ih, sum_row, sum_cons, Int.add_mul])
theorem Blocks.sum_pow (k : Nat) (u : Blocks) : (u.pow k).sum b = u.sum b ^ k := by
  unfold pow; split
  · simp [sum, Int.mul_pow, Int.pow_mul]
  · rename_i h; clear h
    induction k with
    | zero => exact (Int.pow_zero _).symm
    | succ k ih => exact (sum_mul ..).trans (by rw [Int.pow_succ, Int.mul_comm]; exact congrArg (· * _) ih)
theorem Blocks.sum_scale (k : Nat) (u : Blocks) : (u.scale k).sum b = k * u.sum b := by
  unfold scale; cases h : k.beq 1
  · simp [sum_row]
  · simp [Nat.eq_of_beq_eq_true h]
theorem Blocks.sum_zero {u : Blocks} (h : u.isZero) : u.sum b = 0 := by
  induction u with
  | nil => rfl
  | cons k p m r ih =>
    replace h : (p.beq m).rec false r.isZero = true := h
    cases e : p.beq m <;> rw [e] at h
    · contradiction
    · simp [sum_cons, ih h, Nat.eq_of_beq_eq_true e]

-- This is `bottom p * p` with b^(D^i) for letter i. Past a certain length, that power is kept as a place.
def top (b D : Nat) : Formula n → Blocks := Formula.rec (.cons 0 · 0 .nil)
  (fun i => if D ^ (i.1 + 1) * b.log2 ≤ 500000 then .cons 0 (b ^ D ^ i.1) 0 .nil else .cons (D ^ i.1) 1 0 .nil)
  (fun _ k u => u.pow k) (fun _ => .row 0 0 1)
  (fun p q u v => (u.scale (share p q)).add (v.scale (share q p)))
  (fun p q u v => (u.scale (share p q)).add ((v.scale (share q p)).row 0 0 1))
  (fun _ _ => .mul) (fun _ q u _ => u.row 0 (flipped q).toNat (-flipped q).toNat)
def vanishes (p : Formula n) := bottom p != 0 && (top (2 * size p + 1) (degree p + 1) p).isZero

-- w is a monomial whose exponents are at most d, and are the digits of k in base D.
def Power (D d : Nat) : Nat → (Nat → K) → Nat → K → Prop
  | 0, _, k, w => k = 0 ∧ w = 1
  | n + 1, x, k, w => ∃ i j u, i ≤ d ∧ k = i + D * j ∧ w = x 0 ^ i * u ∧ Power D d n (fun i => x (i + 1)) j u
theorem Power.one : Power D d n x 0 1 := by
  induction n generalizing x with
  | zero => exact ⟨rfl, rfl⟩
  | succ n ih => exact ⟨0, 0, 1, by omega, rfl, by grobner, ih⟩
theorem Power.letter {i} (h : i < n) (hd : 1 ≤ d) : Power D d n x (D ^ i) (x i) := by
  induction n generalizing x i with
  | zero => omega
  | succ n ih => exact match i with
    | 0 => ⟨1, 0, 1, hd, rfl, by grobner, .one⟩
    | i + 1 => ⟨0, D ^ i, x (i + 1), by omega, by simp [Nat.pow_succ'], by grobner, ih (by omega)⟩
theorem Power.mul {c k l u v} (h : d + e ≤ c) :
    Power D d n x k u → Power D e n x l v → Power D c n x (k + l) (u * v) := by
  induction n generalizing x k l u v with
  | zero => rintro ⟨rfl, rfl⟩ ⟨rfl, rfl⟩; exact ⟨rfl, Semiring.mul_one 1⟩
  | succ n ih =>
    rintro ⟨i, k, u, _, rfl, rfl, hu⟩ ⟨j, l, v, _, rfl, rfl, hv⟩
    exact ⟨i + j, _, _, by omega, by rw [Nat.mul_add]; omega, by rw [Semiring.pow_add]; grobner, ih hu hv⟩
theorem Power.unique {k u} :
    Power (d + 1) d n x k u → k < (d + 1) ^ n ∧ ∀ v, Power (d + 1) d n x k v → v = u := by
  induction n generalizing x k u with
  | zero => rintro ⟨rfl, rfl⟩; exact ⟨Nat.one_pos, fun _ h => h.2⟩
  | succ n ih =>
    rintro ⟨i, k, u, hi, rfl, rfl, hu⟩
    have := Nat.mul_le_mul_left (d + 1) (ih hu).1
    refine ⟨by rw [Nat.pow_succ']; rw [Nat.mul_succ] at this; omega, ?_⟩
    rintro _ ⟨j, l, v, hj, h, rfl, hv⟩
    obtain rfl : i = j := by simpa [Nat.mod_eq_of_lt, Nat.lt_succ_iff, hi, hj] using congrArg (· % (d + 1)) h
    obtain rfl : k = l := Nat.eq_of_mul_eq_mul_left d.succ_pos (Nat.add_left_cancel h)
    rw [(ih hu).2 v hv]

-- v is a sum of terms c * w, the matching terms c * b^k add up to z, and the absolute values of the c add up to s.
inductive Terms (b : Nat) (M : Nat → K → Prop) : Int → Nat → K → Prop
  | none : Terms b M 0 0 0
  | term (c : Int) {k w} : M k w → Terms b M (c * (b : Int) ^ k) c.natAbs (c * w)
  | add {y s u z t v} : Terms b M y s u → Terms b M z t v → Terms b M (y + z) (s + t) (u + v)
theorem Terms.as {y s u z t v} (h : Terms b M y s u) (e : y = z ∧ s = t) (f : u = v) : Terms b M z t v :=
  e.1 ▸ e.2 ▸ f ▸ h
theorem regroup (p q u v : K) : p * q * (u * v) = p * u * (q * v) := by grobner
theorem Terms.mul {c y s u z t v} (h : d + e ≤ c) (p : Terms b (Power D d n x) y s u)
    (q : Terms b (Power D e n x) z t v) : Terms b (Power D c n x) (y * z) (s * t) (u * v) := by
  induction p with
  | none => exact none.as (by simp) (Semiring.zero_mul _).symm
  | add _ _ l r => exact (l.add r).as (by simp [Int.add_mul, Nat.add_mul]) (Semiring.right_distrib ..).symm
  | term i hi => induction q with
    | none => exact none.as (by simp) (Semiring.mul_zero _).symm
    | add _ _ l r => exact (l.add r).as (by simp [Int.mul_add, Nat.mul_add]) (Semiring.left_distrib ..).symm
    | term j hj =>
      exact (term (i * j) (hi.mul h hj)).as ⟨by rw [Int.pow_add]; ac_rfl, Int.natAbs_mul ..⟩
        (by rw [Ring.intCast_mul, regroup])
theorem Terms.number (c : Int) : Terms b (Power D d n x) c c.natAbs c :=
  (term c .one).as (by simp) (Semiring.mul_one _)
theorem Terms.peel {z s v w} (p : Terms b M z s v) (h : ∀ u, M 0 u → u = w) : ∃ (c y : Int) (t : Nat) (u : K),
    z = c + b * y ∧ c.natAbs + t ≤ s ∧ v = c * w + u ∧ Terms b (fun k => M (k + 1)) y t u := by
  induction p with
  | none => exact ⟨0, 0, 0, 0, rfl, Nat.le_refl _, by rw [Ring.intCast_zero]; grobner, none⟩
  | @term c k u hu => cases k with
    | zero => exact ⟨c, 0, 0, 0, by simp, Nat.le_refl _, by rw [h u hu, Semiring.add_zero], none⟩
    | succ k =>
      exact ⟨0, c * b ^ k, c.natAbs, c * u, by rw [Int.pow_succ]; grobner, by omega,
        by rw [Ring.intCast_zero]; grobner, term c hu⟩
  | add _ _ l r =>
    obtain ⟨i, y, s, u, rfl, _, rfl, l⟩ := l
    obtain ⟨j, z, t, v, rfl, _, rfl, r⟩ := r
    exact ⟨i + j, y + z, s + t, u + v, by grobner, by omega, by rw [Ring.intCast_add]; grobner, l.add r⟩
-- The coefficients are the digits of z in base b. They are too small to carry, so each is 0 if z is.
theorem Terms.zero {z s v} (p : Terms b M z s v) (h : ∀ k u, M k u → k < n ∧ ∀ v, M k v → v = u) (hs : s < b)
    (hz : z = 0) : v = 0 := by
  induction n generalizing M z s v with
  | zero =>
    clear hs hz
    induction p with
    | none => rfl
    | term _ hu => exact nomatch (h _ _ hu).1
    | add _ _ l r => rw [l, r, Semiring.add_zero]
  | succ n ih =>
    have : Nonempty K := ⟨0⟩
    obtain ⟨c, y, t, u, rfl, _, rfl, rest⟩ := p.peel (w := Classical.epsilon (M 0))
      fun u hu => ((h 0 u hu).2 _ (Classical.epsilon_spec ⟨u, hu⟩)).symm
    obtain rfl : c = 0 := Int.eq_zero_of_dvd_of_natAbs_lt_natAbs (d := b) ⟨-y, by rw [Int.mul_neg]; omega⟩ (by omega)
    have := ih rest (fun k u hu => (h _ u hu).imp_left Nat.lt_of_succ_lt_succ) (by omega)
      ((Int.mul_eq_zero.1 (by omega : b * y = 0)).resolve_left (by omega))
    rw [this, Ring.intCast_zero, Semiring.zero_mul, Semiring.add_zero]

theorem Terms.scale {u : Blocks} {s v} (k : Nat) (p : Terms b (Power D d n x) (u.sum b) s v) :
    Terms b (Power D d n x) ((u.scale k).sum b) (k * s) ((k : Int) * v) :=
  ((number (d := 0) k).mul (by omega) p).as ⟨(u.sum_scale k).symm, rfl⟩ rfl
theorem Terms.row {u : Blocks} {s v} (c : Int) (p : Terms b (Power D d n x) (u.sum b) s v) :
    Terms b (Power D d n x) ((u.row 0 c.toNat (-c).toNat).sum b) (c.natAbs * s) (c * v) :=
  ((number (d := 0) c).mul (by omega) p).as
    ⟨by rw [Blocks.sum_row, Int.toNat_sub_toNat_neg, Int.pow_zero, Int.mul_one], rfl⟩ rfl
theorem Terms.neg {u : Blocks} {s v} (p : Terms b (Power D d n x) (u.sum b) s v) :
    Terms b (Power D d n x) ((u.row 0 0 1).sum b) s (-v) :=
  (p.row (-1)).as (by simp) (by rw [Ring.intCast_neg_one, Ring.neg_mul, Semiring.one_mul])
theorem shares (p q : Formula n) (u : K) :
    ((share p q : Int) : K) * ((bottom p : Int) * u) = ((bottom p).lcm (bottom q) : Int) * u := by
  rw [Nat.lcm, Nat.mul_div_assoc _ (Nat.gcd_dvd_right ..), Nat.mul_comm, Int.natCast_mul, Ring.intCast_mul]
  exact (Semiring.mul_assoc ..).symm
theorem nonzero [IsCharP K 0] {k : Nat} (h : k ≠ 0) : ((k : Int) : K) ≠ 0 :=
  Ring.intCast_natCast (α := K) k ▸ Field.natCast_ne_zero h
theorem rearrange {i j k m p u : K} (h : k * i = 1) : j * m * (p * u) = p * (j * k) * (u * m * i) := by grobner
theorem packed [IsCharP K 0] (p : Formula n) (h : degree p ≤ d) :
    Terms b (Power D d n x) ((top b D p).sum b) (size p) ((bottom p : Int) * value x p) := by
  have unit (u : K) : (((1 : Nat) : Int) : K) * u = u := (congrArg (· * u) Ring.intCast_one).trans (Semiring.one_mul u)
  induction p generalizing d with
  | number k =>
    exact (Terms.number k).as ⟨by simp [top, Blocks.sum], rfl⟩ ((Ring.intCast_ofNat k).trans (unit _).symm)
  | letter i =>
    refine (Terms.term 1 (.letter i.2 h)).as ⟨?_, rfl⟩ rfl
    show _ = Blocks.sum b (ite ..)
    split <;> simp [Blocks.sum]
  | neg p ih => exact (ih h).neg.as ⟨rfl, rfl⟩ (Ring.mul_neg ..).symm
  | add p q l r =>
    replace h : degree p + (degree q - degree p) ≤ d := h
    refine (((l (by omega)).scale (share p q)).add ((r (by omega)).scale (share q p))).as
      ⟨(Blocks.sum_add ..).symm, rfl⟩ ?_
    rw [shares, shares, Nat.lcm_comm (bottom q)]; exact (Semiring.left_distrib ..).symm
  | sub p q l r =>
    replace h : degree p + (degree q - degree p) ≤ d := h
    refine (((l (by omega)).scale (share p q)).add ((r (by omega)).scale (share q p)).neg).as
      ⟨(Blocks.sum_add ..).symm, rfl⟩ ?_
    rw [shares, shares, Nat.lcm_comm (bottom q), ← Ring.mul_neg, ← Semiring.left_distrib, ← Ring.sub_eq_add_neg]; rfl
  | mul p q l r =>
    refine ((l (Nat.le_refl _)).mul h (r (Nat.le_refl _))).as ⟨(Blocks.sum_mul ..).symm, rfl⟩ ?_
    show _ = (((bottom p * bottom q : Nat) : Int) : K) * (value x p * value x q)
    rw [Int.natCast_mul, Ring.intCast_mul, regroup]
  | pow p k ih =>
    show Terms _ _ (((top b D p).pow k).sum b) (size p ^ k) ((((bottom p ^ k : Nat) : Int) : K) * value x p ^ k)
    rw [Blocks.sum_pow, Int.natCast_pow, Ring.intCast_pow, ← CommSemiring.mul_pow]
    induction k generalizing d with
    | zero => exact (Terms.number 1).as (by simp) (by rw [Ring.intCast_one, Semiring.pow_zero])
    | succ k rest =>
      exact ((rest (Nat.le_refl _)).mul h (ih (Nat.le_refl _))).as
        ⟨(Int.pow_succ ..).symm, rfl⟩ (Semiring.pow_succ ..).symm
  | div p q ih =>
    refine ((ih h).row (flipped q)).as ⟨rfl, rfl⟩ ?_
    show _ = (((bottom p * (divisor q).num.natAbs : Nat) : Int) : K) * (value x p / value x q)
    by_cases hq : (divisor q).num = 0
    · simp [flipped, hq, Ring.intCast_zero, Semiring.zero_mul]
    have hc : isConstant q := Classical.byContradiction fun no => hq (by rw [divisor, if_neg no]; rfl)
    have : value x q = ((divisor q).num : K) / ((divisor q).den : Int) := by
      rw [value_constant hc, divisor, if_pos hc, Ring.intCast_natCast]
    have cancel := Field.mul_inv_cancel (mt (IsCharP.intCast_eq_zero_iff (α := K) 0 _).1 (by simpa using hq) :
      ((divisor q).num : K) ≠ 0)
    rw [this, Field.div_div_right, Field.div_eq_mul_inv, flipped, Int.natCast_mul, ← Int.sign_mul_self (divisor q).num]
    simp only [Ring.intCast_mul]
    exact rearrange cancel
theorem equal [IsCharP K 0] (xs : List K) (sides : Formula n × Formula n) (h : vanishes (sides.1 - sides.2)) :
    value (xs.getD · 0) sides.1 = value (xs.getD · 0) sides.2 := by
  obtain ⟨p, q⟩ := sides
  simp only [vanishes, Bool.and_eq_true, bne_iff_ne] at h
  have := (packed (x := (xs.getD · 0)) (p - q) (Nat.le_refl _)).zero (fun _ _ => Power.unique) (by omega)
    (Blocks.sum_zero h.2)
  exact AddCommGroup.sub_eq_zero_iff.1 ((Field.of_mul_eq_zero this).resolve_left (nonzero h.1))
end
"""
