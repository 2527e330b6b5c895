function formatter(options) {
  const format = new Intl.NumberFormat("en", options);
  return (value) => (value === null ? "–" : format.format(value).replace("-", "−"));
}

const ONE_DECIMAL_PERCENT = { style: "percent", minimumFractionDigits: 1, maximumFractionDigits: 1 };

const formatShare = formatter(ONE_DECIMAL_PERCENT);
const formatTick = formatter({ style: "percent", maximumSignificantDigits: 2, signDisplay: "exceptZero" });
const formatStatistic = formatter({ minimumFractionDigits: 2, maximumFractionDigits: 2 });
const formatNumber = formatter({
  maximumSignificantDigits: 4,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
});

// A small lift keeps a digit, so that it never reads as zero.
const formatOrdinaryLift = formatter({ ...ONE_DECIMAL_PERCENT, signDisplay: "exceptZero" });
const formatSmallLift = formatter({ style: "percent", maximumSignificantDigits: 1, signDisplay: "exceptZero" });
const formatLift = (lift) => (Math.abs(lift) < 0.001 ? formatSmallLift : formatOrdinaryLift)(lift);
const formatInterval = (low, high) => `${formatLift(low)} to ${formatLift(high)}`;

const formatP = (p) => (p === null ? "–" : p < 0.001 ? "<0.001" : p.toFixed(3));

const formatSlice = (row) => (row.dimension === "all" ? "Everyone" : `${row.dimension}: ${row.dimension_value}`);
