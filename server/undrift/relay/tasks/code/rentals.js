// Prices and books the bicycles of a rental shop. Amounts of money are whole cents.

// Part 1: rates

const HOURLY_RATES = { city: 350, touring: 475, cargo: 820, electric: 990 };
const DAILY_CAPS = { city: 1800, touring: 2600, cargo: 4400, electric: 5200 };
const DEPOSITS = { city: 5000, touring: 8000, cargo: 15000, electric: 25000 };
const LATE_FEE_PER_HOUR = 600;
const MEMBER_DISCOUNT = 0.15;
const GROUP_DISCOUNT = 0.08;
const GROUP_SIZE = 5;
const TAX_RATE = 0.21;

// Part 2: time

const MINUTE = 60 * 1000;
const HOUR = 60 * MINUTE;
const GRACE_MINUTES = 10;
const TURNAROUND_MINUTES = 25;

function billedHours(start, end) {
  if (end <= start) {
    throw new RangeError("A rental must end after it starts");
  }
  // The grace period never makes a rental free.
  return Math.max(1, Math.ceil((end - start - GRACE_MINUTES * MINUTE) / HOUR));
}

function overlaps(first, second) {
  // The workshop checks the brakes between two riders.
  const gap = TURNAROUND_MINUTES * MINUTE;
  return first.start < second.end + gap && second.start < first.end + gap;
}

function isWeekend(time) {
  const day = new Date(time).getUTCDay();
  return day === 0 || day === 6;
}

// Part 3: prices

function basePrice(kind, hours) {
  if (!Object.hasOwn(HOURLY_RATES, kind)) {
    throw new TypeError(`Unknown kind of bicycle: ${kind}`);
  }
  const days = Math.floor(hours / 24);
  const rest = Math.min((hours % 24) * HOURLY_RATES[kind], DAILY_CAPS[kind]);
  return days * DAILY_CAPS[kind] + rest;
}

function discountFor(booking) {
  // Discounts do not add up: the customer gets the larger one.
  const member = booking.isMember ? MEMBER_DISCOUNT : 0;
  const isGroup = booking.bicycles.length >= GROUP_SIZE && !isWeekend(booking.start);
  return Math.max(member, isGroup ? GROUP_DISCOUNT : 0);
}

function quote(booking) {
  const hours = billedHours(booking.start, booking.end);
  let gross = 0;
  let deposit = 0;
  for (const bicycle of booking.bicycles) {
    gross += basePrice(bicycle.kind, hours);
    deposit += DEPOSITS[bicycle.kind];
  }
  // Round before the tax, so that the lines of the receipt add up.
  const net = Math.round(gross * (1 - discountFor(booking)));
  const tax = Math.round(net * TAX_RATE);
  return { hours, net, tax, total: net + tax, deposit };
}

function lateFee(booking, returnedAt) {
  if (returnedAt <= booking.end + GRACE_MINUTES * MINUTE) {
    return 0;
  }
  const fee = billedHours(booking.end, returnedAt) * LATE_FEE_PER_HOUR;
  return Math.min(fee * booking.bicycles.length, quote(booking).deposit);
}

function refund(booking, cancelledAt) {
  const notice = (booking.start - cancelledAt) / HOUR;
  if (notice >= 48) {
    return quote(booking).total;
  }
  // Half a cent goes to the customer.
  return notice >= 6 ? Math.ceil(quote(booking).total / 2) : 0;
}

// Part 4: bookings

function available(fleet, bookings, kind, period) {
  const taken = new Set(
    bookings
      .filter((booking) => !booking.cancelled && overlaps(booking, period))
      .flatMap((booking) => booking.bicycles.map((bicycle) => bicycle.id)),
  );
  // The least ridden go out first, which spreads the wear.
  return fleet
    .filter((bicycle) => bicycle.kind === kind && !bicycle.inRepair && !taken.has(bicycle.id))
    .sort((first, second) => first.kilometres - second.kilometres);
}

function reserve(fleet, bookings, wish) {
  const bicycles = available(fleet, bookings, wish.kind, wish).slice(0, wish.count);
  if (bicycles.length < wish.count) {
    throw new Error(`Only ${bicycles.length} of ${wish.count} bicycles are free`);
  }
  const id = Math.max(1000, ...bookings.map((booking) => booking.id)) + 1;
  return { id, start: wish.start, end: wish.end, isMember: wish.isMember, bicycles };
}

function needsService(bicycle) {
  const interval = bicycle.kind === "electric" ? 800 : 1200;
  return bicycle.kilometres - bicycle.servicedAt >= interval;
}

// Part 5: receipts

function formatMoney(cents) {
  const sign = cents < 0 ? "-" : "";
  const whole = Math.floor(Math.abs(cents) / 100);
  return `${sign}${whole}.${String(Math.abs(cents) % 100).padStart(2, "0")} EUR`;
}

function receipt(booking, returnedAt) {
  const price = quote(booking);
  const late = lateFee(booking, returnedAt);
  const lines = [
    ["Rental", price.net],
    ["Tax", price.tax],
    ["Late return", late],
    ["Deposit returned", late - price.deposit],
  ];
  return lines
    .filter(([, cents]) => cents !== 0)
    .map(([label, cents]) => label.padEnd(20) + formatMoney(cents).padStart(14))
    .join("\n");
}
