name: shop
agents:
  desk: { purpose: Open cases, starts: true }
  refunds: { purpose: Decide refunds, can: [refund] }
  till: { purpose: Pay refunds }
routes:
  desk:
    refunds:
      context:
        type: object
        properties: { order: { type: string }, cents: { type: integer } }
        required: [order, cents]
actions:
  refund:
    params:
      type: object
      properties: { cents: { type: integer, minimum: 1 } }
      required: [cents]
    rule: params.cents <= 5000
    grounded: [target, cents]
    approval: none
    performedBy: till
