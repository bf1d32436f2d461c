description: Looks after the customer table.
mode: plan
prompt: You manage a table of customers. Use only values that the user gave.
tools: [list_customers, select_customers, add_customers, update_customer, delete_customers]
