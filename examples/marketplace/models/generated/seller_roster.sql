select
    sellers.n as seller_id,
    rollouts.experiment_id,
    rollouts.variant
from ({{ bucketwise.integers(1, 3000) }}) as sellers
cross join {{ ref('rollouts') }} as rollouts
where rollouts.unit = 'seller' and {{ is_in_variant('sellers.n') }}
