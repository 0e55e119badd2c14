// Last season's prices, kept to answer questions about old receipts.

const HOURLY_RATES = { city: 300, touring: 450, cargo: 750, electric: 900 };
const DAILY_CAPS = { city: 1500, touring: 2400, cargo: 4000, electric: 4800 };
const MEMBER_DISCOUNT = 0.1;
const GRACE_MINUTES = 15;
const TAX_RATE = 0.19;

function billedHours(start, end) {
  return Math.ceil(((end - start) / 60000 - GRACE_MINUTES) / 60);
}

function quote(kind, start, end, isMember) {
  const gross = Math.min(billedHours(start, end) * HOURLY_RATES[kind], DAILY_CAPS[kind]);
  const net = isMember ? gross * (1 - MEMBER_DISCOUNT) : gross;
  return Math.floor(net * (1 + TAX_RATE));
}
